import { type LaneRecord, newTaskRecord, placeholderIndex, type TaskRecord } from "../../model/records.js";
import { type FinalState, isFinal } from "../../model/states.js";
import type { Value } from "../../model/value.js";
import { Fifo } from "../fifo.js";
import type { GroupVertex, TaskVertex } from "../graph.js";
import { laneRows } from "../lane-rows.js";
import type { CheckedRow } from "../rows.js";
import { Frame, type FrameResult } from "./frame.js";
import { RunNode } from "./node.js";

/** What the store holds of a group's lanes: all of them, and the task records of those that have not ended. */
export interface StoredLanes {
  readonly lanes: readonly LaneRecord[];
  readonly tasks: readonly TaskRecord[];
}

/**
 * A lane group within one frame. A lane is only a record until a slot is free for it, and a lane that
 * has started gets a slot before any new one, so few are in memory however many rows there are.
 */
export class LaneSet extends RunNode<GroupVertex> {
  private record = newTaskRecord(this.vertex.id, this.frame.index, this.frame.index, this.frame.key);
  private readonly unopened = new Fifo<LaneRecord>();
  private readonly awaitingSlot = new Fifo<Frame>();
  private storedTasks = new Map<number, TaskRecord[]>();
  private slotsTaken = 0;
  private awaitsOwnSlot = false;
  private total = 0;
  private left = 0;
  private failed = 0;

  restore([record]: readonly TaskRecord[]): void {
    if (!record) return;
    this.record = record;
    this.underWay = record.state === "running";
    if (isFinal(record.state)) this.report(record.state);
  }

  protected start(): void {
    this.frame.requestExpansion(this);
  }

  conclude(state: FinalState, error?: string): void {
    this.record.state = state;
    this.record.error = error ?? null;
    this.record.endedAt = this.frame.run.host.now();
    this.frame.run.changes.tasks.add(this.record);
    this.report(state);
  }

  /** Throws if the source cannot be mapped over. */
  rowsFrom(source: Value): CheckedRow[] {
    const { run, key: outerKey } = this.frame;
    const rows = laneRows(source, this.vertex, this.frame.rows, (count) =>
      run.reserve(
        count * this.vertex.inner.vertices.length,
        `"${this.vertex.id}" has ${count.toLocaleString("en-US")} rows`,
      ),
    );
    return rows.map((row) => (outerKey === null ? row : { ...row, key: `${outerKey}/${row.key}` }));
  }

  /** Makes a lane for each row. One that the store already has under the same key keeps its index. */
  expand(rows: readonly CheckedRow[], stored: StoredLanes): void {
    const { run } = this.frame;
    Object.assign(this.record, {
      state: "running",
      tries: 1,
      startedAt: this.record.startedAt ?? run.host.now(),
    });
    run.changes.tasks.add(this.record);
    this.indexStoredTasks(stored.tasks);
    const known = new Map(stored.lanes.map((lane) => [lane.key, lane]));
    this.total = this.left = rows.length;
    for (const { position, row, error, key } of rows)
      this.place(known.get(key) ?? this.newLane(key), position, row, error);
    if (rows.length === 0) this.conclude("success");
    run.agenda.fill(this);
  }

  awaitSlot(frame: Frame): void {
    this.awaitingSlot.push(frame);
    this.frame.run.agenda.fill(this);
  }

  /** Hands out free slots. */
  fill(): void {
    while (this.slotsTaken < this.vertex.lanes.maxActive && this.awaitingSlot.size + this.unopened.size > 0) {
      if (!this.frame.holdsSlot) {
        this.fillOnceOuterLaneIsActive();
        return;
      }
      (this.awaitingSlot.shift() ?? this.open(this.unopened.shift() as LaneRecord)).takeSlot();
    }
  }

  slotTaken(): void {
    this.slotsTaken++;
    this.frame.enter();
  }

  slotFreed(): void {
    this.slotsTaken--;
    this.frame.run.agenda.fill(this);
    this.frame.leave();
  }

  laneEnded(lane: LaneRecord, result: FrameResult): void {
    Object.assign(lane, result);
    this.frame.run.changes.lanes.add(lane);
    this.countLane(lane);
  }

  private fillOnceOuterLaneIsActive(): void {
    if (this.awaitsOwnSlot) return;
    this.awaitsOwnSlot = true;
    this.frame.whenActive(() => {
      this.awaitsOwnSlot = false;
      this.frame.run.agenda.fill(this);
    });
  }

  private indexStoredTasks(records: readonly TaskRecord[]): void {
    for (const record of records) {
      const ofLane = this.storedTasks.get(record.lane);
      if (ofLane) ofLane.push(record);
      else this.storedTasks.set(record.lane, [record]);
    }
  }

  private newLane(key: string): LaneRecord {
    const { id: groupId } = this.vertex;
    const index = this.frame.run.nextIndex(groupId);
    const parent = this.frame.index;
    return {
      groupId,
      index,
      parent,
      position: -1,
      key,
      row: null,
      state: "pending",
      task: null,
      error: null,
    };
  }

  private place(lane: LaneRecord, position: number, row: Value, error: string | undefined): void {
    const { changes } = this.frame.run;
    if (lane.position !== position) changes.lanes.add(lane);
    lane.position = position;
    if (lane.state !== "pending" && lane.state !== "removed") {
      this.countLane(lane);
      return;
    }
    const stored = this.storedTasks.get(lane.index);
    // All of a lane's tasks see the same row, even if its source has since changed it.
    if (!stored?.some((task) => task.state === "success")) lane.row = row;
    lane.state = "pending";
    changes.lanes.add(lane);
    for (const vertex of this.vertex.inner.vertices)
      if ("task" in vertex) this.frame.run.progressOf(vertex).total++;
    if (error !== undefined) this.refuse(lane, error);
    else if (stored?.some((task) => task.state === "running")) this.open(lane);
    else this.unopened.push(lane);
  }

  /** A row that breaks its columns' rules fails its lane, and none of the lane's tasks run. */
  private refuse(lane: LaneRecord, error: string): void {
    const { run } = this.frame;
    const stored = this.storedTasks.get(lane.index) ?? [];
    for (const vertex of this.vertex.inner.vertices) {
      const mapIndex = (vertex as Partial<TaskVertex>).task?.expansion
        ? placeholderIndex(lane.index)
        : lane.index;
      const records = stored.filter((record) => record.taskId === vertex.id);
      for (const record of records.length > 0
        ? records
        : [newTaskRecord(vertex.id, mapIndex, lane.index, lane.key)]) {
        record.state = "upstream_failed";
        run.changes.tasks.add(record);
      }
      if ("task" in vertex) run.progressOf(vertex).count("upstream_failed");
    }
    this.laneEnded(lane, { state: "failed", task: null, error });
  }

  private open(record: LaneRecord): Frame {
    const stored = this.storedTasks.get(record.index) ?? [];
    this.storedTasks.delete(record.index);
    return new Frame(this.frame.run, this.vertex.inner, stored, { set: this, record });
  }

  private countLane(lane: LaneRecord): void {
    if (lane.state === "failed") this.failed++;
    if (--this.left > 0) return;
    const { tolerateFailures: tolerance } = this.vertex.lanes;
    const allowed =
      "count" in tolerance ? tolerance.count : Math.floor((this.total * tolerance.percent) / 100 + 1e-9);
    if (this.failed <= allowed) this.conclude("success");
    else
      this.conclude(
        "failed",
        `${this.failed} of ${this.total} lanes failed; tolerate_failures allows ${allowed}`,
      );
  }

  private report(state: FinalState): void {
    // Lanes that ran leave results to read, however the group as a whole ended.
    if (this.record.startedAt === null) this.endedAs = state;
    this.frame.noteStop(this.record);
    this.count(state);
    this.end();
  }
}
