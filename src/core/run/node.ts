import type { TaskRecord } from "../../model/records.js";
import { type FinalState, isFailure } from "../../model/states.js";
import { nodeOf, type Vertex } from "../graph.js";
import { emptyTally, judge, type Tally, type Verdict } from "../trigger-rules.js";
import type { Frame } from "./frame.js";

/** A task or a lane group within one frame: it waits, is judged by its trigger rule, and ends. */
export abstract class RunNode<V extends Vertex = Vertex> {
  phase: "waiting" | "started" | "ended" = "waiting";
  /** Its own instances that have ended. */
  readonly tally: Tally = emptyTally();
  /** The state in which it ended as a whole, with no items or lanes to speak for it. */
  endedAs: FinalState | undefined;
  private readonly upstream: Tally = emptyTally();
  private upstreamLeft: number;
  protected steeredPast = false;
  /** It had started before the run was restored, so its rule was already met. */
  protected underWay = false;

  constructor(
    readonly frame: Frame,
    readonly vertex: V,
  ) {
    this.upstreamLeft = vertex.upstream.length;
  }

  /** Takes up what the store holds of this node. */
  abstract restore(records: readonly TaskRecord[]): void;
  protected abstract start(): void;
  /** Ends it without running it. */
  abstract conclude(state: FinalState, error?: string): void;

  consider(): void {
    if (this.phase !== "waiting") return;
    const verdict = this.verdict();
    if (verdict === "wait") return;
    this.phase = "started";
    if (verdict === "run") this.start();
    else this.conclude(verdict);
  }

  /** A branch, a short circuit or a skipped lane has ruled it out. */
  steerPast(): void {
    this.steeredPast = true;
    this.frame.run.agenda.consider(this);
  }

  private verdict(): Verdict {
    const byRule = this.underWay ? "run" : this.verdictByRule();
    if (byRule !== "run") return byRule;
    const sources = this.vertex.sources.map((source) => this.frame.node(source));
    if (sources.some((source) => source.phase !== "ended")) return "wait";
    // With no list to map over, even a lenient rule cannot run it.
    if (sources.some(({ endedAs }) => endedAs && isFailure(endedAs))) {
      return "upstream_failed";
    }
    return sources.some(({ endedAs }) => endedAs === "skipped") ? "skipped" : "run";
  }

  private verdictByRule(): Verdict {
    if (this.steeredPast) return "skipped";
    if (this.vertex.upstream.length === 0) return "run";
    const verdict = judge(nodeOf(this.vertex).triggerRule, this.upstream, this.upstreamLeft === 0);
    // A branch's skip beats a failure upstream, whichever comes first.
    return verdict !== "run" && this.vertex.steerable && this.upstreamLeft > 0 ? "wait" : verdict;
  }

  /** One of its instances has ended. */
  protected count(state: FinalState): void {
    this.tally[state]++;
    for (const vertex of this.vertex.downstream) {
      const next = this.frame.node(vertex);
      next.upstream[state]++;
      this.frame.run.agenda.consider(next);
    }
  }

  /** All its instances have ended. */
  protected end(): void {
    this.phase = "ended";
    for (const vertex of this.vertex.downstream) {
      const next = this.frame.node(vertex);
      next.upstreamLeft--;
      this.frame.run.agenda.consider(next);
    }
    this.frame.nodeEnded();
  }
}
