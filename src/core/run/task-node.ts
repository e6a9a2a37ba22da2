import type { Arg } from "../../model/arg.js";
import type { TaskSettings } from "../../model/dag.js";
import { newTaskRecord, type TaskRecord } from "../../model/records.js";
import { type FinalState, isFinal } from "../../model/states.js";
import { messageOf } from "../../model/user-error.js";
import type { TaskVertex } from "../graph.js";
import { steeredPast } from "../steering.js";
import { Instance } from "./instance.js";
import { settingsInLane } from "./lane-settings.js";
import { RunNode } from "./node.js";
import type { StageProgress } from "./progress.js";

/** A task whose trigger rule is met may go, must wait for a later answer, or must end at once. */
export type Clearance = "go" | "wait" | { readonly state: FinalState; readonly error: string };

/** What plain and mapped tasks share. */
export abstract class TaskNode extends RunNode<TaskVertex> {
  settings: TaskSettings = this.vertex.task;

  get progress(): StageProgress {
    return this.frame.run.progressOf(this.vertex);
  }

  /** The arguments of the item at a position. */
  abstract itemAt(position: number): Arg | undefined;
  abstract instanceEnded(record: TaskRecord): void;
  /** Skips its instances that are waiting for a turn or a retry. */
  abstract withdraw(): void;
  protected abstract release(): void;

  protected start(): void {
    try {
      this.settings = settingsInLane(this.vertex.task, this.frame.rows);
      this.frame.run.host.checkSettings(this.settings);
    } catch (error) {
      this.conclude("failed", messageOf(error));
      return;
    }
    if (this.underWay) this.release();
    else this.seekClearance();
  }

  /** The lane keeps its slot until the first answer, or every new lane would get ahead of it. */
  private seekClearance(): void {
    let answered = false;
    this.frame.enter();
    this.frame.run.host.awaitClearance(this, (clearance) => {
      if (clearance !== "wait") this.resume(clearance);
      if (!answered) this.frame.leave();
      answered = true;
    });
  }

  private resume(clearance: Exclude<Clearance, "wait">): void {
    // The lane may have been skipped while the task was held.
    if (this.steeredPast) this.conclude("skipped");
    else if (clearance === "go") this.release();
    else this.conclude(clearance.state, clearance.error);
  }

  /** Ends a record that never ran, or never will again. */
  protected settle(record: TaskRecord, state: FinalState, error?: string): void {
    record.state = state;
    record.error = error ?? null;
    record.endedAt = this.frame.run.host.now();
    this.frame.run.changes.tasks.add(record);
    this.progress.count(state);
  }

  /** Lets the rest of the frame know of a record that has ended, now or before a restore. */
  protected report(record: TaskRecord): void {
    this.frame.noteStop(record);
    this.count(record.state as FinalState);
    if (record.steering && "skip" in record.steering && record.steering.skip === "lane")
      this.frame.skipRest();
  }
}

export class PlainTask extends TaskNode {
  record: TaskRecord = newTaskRecord(this.vertex.id, this.frame.index, this.frame.index, this.frame.key);
  private instance: Instance | undefined;

  restore([record]: readonly TaskRecord[]): void {
    if (!record) return;
    this.record = record;
    if (record.state === "removed") record.state = "pending";
    this.underWay = record.state !== "pending";
    if (isFinal(record.state)) {
      this.progress.total--;
      this.instanceEnded(record);
    }
  }

  itemAt(): undefined {
    return undefined;
  }

  protected release(): void {
    this.instance = new Instance(this, this.record);
    this.instance.proceed();
  }

  conclude(state: FinalState, error?: string): void {
    this.settle(this.record, state, error);
    this.instanceEnded(this.record);
  }

  withdraw(): void {
    this.instance?.withdraw();
  }

  instanceEnded(record: TaskRecord): void {
    this.instance = undefined;
    this.endedAs = record.state as FinalState;
    this.report(record);
    if (record.steering) {
      for (const vertex of steeredPast(this.frame.run.graph, this.vertex, record.steering)) {
        this.frame.node(vertex).steerPast();
      }
    }
    this.end();
  }
}
