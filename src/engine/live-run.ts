import { RunShare } from "../core/dispatch/dispatcher.js";
import { type Graph, graphOf } from "../core/graph.js";
import type { Run } from "../core/run/run.js";
import type { RunInfo } from "../model/attempt.js";
import type { Dag } from "../model/dag.js";
import type { RunRecord } from "../model/records.js";
import type { Flight } from "./flights.js";
import type { Timer } from "./timers.js";

/** Why a run ends before its tasks have, and the state that those still running get. */
export interface Interruption {
  readonly reason: string;
  readonly running: "failed" | "skipped";
}

/** A run that this engine has taken on, from when it is queued until its end is on disk. */
export class LiveRun {
  readonly graph: Graph;
  readonly share: RunShare;
  readonly dependsOnPast: boolean;
  /** Absent while the run is queued. Replaced when the run is edited in the store. */
  machine: Run | undefined;
  interruption: Interruption | undefined;
  /** The record has changed since the last commit. */
  recordChanged = false;
  /** Callbacks that are waiting or running. */
  openCallbacks = 0;
  readonly flights = new Set<Flight>();
  readonly timers = new Set<Timer>();
  readonly onEnd: ((record: RunRecord) => void)[] = [];

  constructor(
    readonly record: RunRecord,
    readonly dag: Dag,
    /** The store may already hold task records of it. */
    public hasHistory: boolean,
    /** The engine from which it was taken over. */
    readonly formerOwner: string | null = null,
  ) {
    this.graph = graphOf(dag);
    this.dependsOnPast = dag.tasks.some((task) => task.dependsOnPast || task.waitForDownstream);
    this.share = new RunShare(record.id, dag.maxActiveTasks);
  }

  update(fields: Partial<Pick<RunRecord, "state" | "startedAt" | "endedAt" | "error" | "owner">>): void {
    Object.assign(this.record, fields);
    this.recordChanged = true;
  }

  get hasEnded(): boolean {
    return this.record.state === "success" || this.record.state === "failed";
  }

  info(): RunInfo {
    const { id, type, logicalDate, dataIntervalStart, dataIntervalEnd, runAfter, conf, startedAt } =
      this.record;
    // Workers get each lane's row with its attempt, and have no use for the whole table.
    const dag = { ...this.dag, laneGroups: this.dag.laneGroups.map((group) => ({ ...group, rows: null })) };
    const dates = {
      logicalDate,
      dataIntervalStart,
      dataIntervalEnd,
      runAfter,
      startedAt: startedAt as number,
    };
    return { id, dag, type, conf, ...dates };
  }
}
