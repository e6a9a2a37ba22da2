import type { Outcome } from "../../model/attempt.js";
import type { TaskRecord } from "../../model/records.js";
import { isFinal } from "../../model/states.js";
import { retryDelaySeconds } from "../retry-delay.js";
import type { TaskNode } from "./task-node.js";
import { beginTry, endTry } from "./tries.js";

/** One task instance, from the moment its trigger rule is met until it ends. */
export class Instance {
  /** It is in the dispatcher's queue. An instance withdrawn from there is simply passed over. */
  queued = false;

  constructor(
    readonly node: TaskNode,
    readonly record: TaskRecord,
  ) {}

  /** Takes the next step that its state calls for. */
  proceed(): void {
    const { record, node } = this;
    const { host } = node.frame.run;
    if (isFinal(record.state)) node.instanceEnded(record);
    else if (record.state === "running") this.recover();
    else if (record.notBefore === null || record.notBefore <= host.now()) this.queue();
    else host.wakeAt(record.notBefore, () => this.queue());
  }

  /** The dispatcher has given it a turn. */
  begin(): void {
    const { run } = this.node.frame;
    const replaced = beginTry(this.record, run.host.now());
    if (replaced) run.changes.replacedTries.push(replaced);
    run.changes.tasks.add(this.record);
    this.queued = false;
    this.node.progress.running++;
  }

  finish(outcome: Outcome): void {
    this.node.progress.running--;
    this.node.frame.leave();
    this.apply(outcome);
  }

  withdraw(): void {
    if (this.record.state === "running" || isFinal(this.record.state)) return;
    if (this.queued) this.node.frame.leave();
    this.queued = false;
    this.apply({ kind: "skipped", reason: "" });
  }

  private queue(): void {
    const { frame } = this.node;
    frame.whenActive(() => {
      if (isFinal(this.record.state)) return;
      frame.enter();
      this.queued = true;
      frame.run.host.enqueue(this);
    });
  }

  /** The store says that it is running: either it still is, or the try went down with an engine. */
  private recover(): void {
    const { frame, progress } = this.node;
    if (!frame.run.host.adopt(this)) {
      this.apply({ kind: "lost" });
      return;
    }
    frame.seizeSlot();
    frame.enter();
    progress.running++;
  }

  private apply(outcome: Outcome): void {
    const { record, node } = this;
    const { run } = node.frame;
    const rules = {
      retries: node.settings.retries,
      feedsExpansion: node.vertex.feedsExpansion,
      retryDelaySeconds: () => this.retryDelay(),
    };
    endTry(record, outcome, rules, run.host.now());
    run.changes.tasks.add(record);
    if (isFinal(record.state)) node.progress.count(record.state);
    this.proceed();
  }

  private retryDelay(): number {
    const { frame, vertex, settings } = this.node;
    return retryDelaySeconds(
      { ...settings, exponentialBackoff: vertex.task.exponentialBackoff },
      {
        dagId: frame.run.graph.dag.id,
        taskId: vertex.id,
        logicalDate: frame.run.logicalDate,
        tryNumber: this.record.tries,
        laneKey: frame.key,
      },
    );
  }
}
