import { type Arg, isArgLeaf } from "../../model/arg.js";
import type { Expansion } from "../../model/dag.js";
import { NO_INDEX, newTaskRecord, placeholderIndex, type TaskRecord } from "../../model/records.js";
import { type FinalState, isFinal } from "../../model/states.js";
import { renderLabel } from "../../template/index.js";
import { expansionInputs } from "../graph.js";
import { argumentSets, crossProduct, type Items } from "../items.js";
import { steeredPast } from "../steering.js";
import { Instance } from "./instance.js";
import { TaskNode } from "./task-node.js";

/** A task with Airflow's `expand`: one instance an item, all behind one trigger rule. */
export class MappedTask extends TaskNode {
  private items: Items | undefined;
  /** By position. An entry goes once it has ended, and its result with it. */
  private instances: (Instance | undefined)[] = [];
  private left = 0;
  private stored: TaskRecord[] = [];
  private placeholder: TaskRecord | undefined;
  /** Positions that the same item of a mapped branch has ruled out. */
  private skippedPositions: Set<number> | undefined;

  restore(records: readonly TaskRecord[]): void {
    for (const record of records) {
      if (record.position === null) this.placeholder = record;
      else this.stored[record.position] = record;
    }
    const current = records.filter((record) => record.state !== "removed");
    this.underWay = current.some((record) => record.state !== "pending" && !isFinal(record.state));
    if (current.length === 0 || !current.every((record) => isFinal(record.state))) return;
    this.progress.total--;
    this.endedAs = this.placeholder?.state as FinalState | undefined;
    for (const record of current) this.report(record);
    this.end();
  }

  itemAt(position: number): Arg | undefined {
    return this.items?.at(position);
  }

  protected release(): void {
    this.frame.requestExpansion(this);
  }

  /** `inputs` are `expansionInputs` with their references read. */
  expand(inputs: readonly Arg[]): void {
    const records = this.recordsFor(inputs);
    if (records.length === 0) {
      this.endWithoutItems("skipped");
      return;
    }
    this.left = records.length;
    this.instances = records.map((record) => new Instance(this, record));
    for (const [position, record] of records.entries()) {
      if (isFinal(record.state)) this.progress.total--;
      else if (this.skippedPositions?.has(position)) this.settle(record, "skipped");
      this.instances[position]?.proceed();
    }
  }

  conclude(state: FinalState, error?: string): void {
    const records = error ? [] : this.recordsKnownWithoutRunning();
    if (records.length === 0) {
      this.endWithoutItems(state, error);
      return;
    }
    for (const record of records) {
      if (isFinal(record.state)) this.progress.total--;
      else this.settle(record, state);
      this.report(record);
    }
    this.end();
  }

  withdraw(): void {
    for (const instance of this.instances) instance?.withdraw();
  }

  instanceEnded(record: TaskRecord): void {
    this.instances[record.position as number] = undefined;
    this.report(record);
    if (--this.left > 0) return;
    this.items = undefined;
    this.instances = [];
    this.end();
  }

  /** As in Airflow, an item of a mapped branch steers only the same item of a mapped child. */
  protected override report(record: TaskRecord): void {
    super.report(record);
    if (!record.steering || record.position === null) return;
    for (const vertex of steeredPast(this.frame.run.graph, this.vertex, record.steering)) {
      const child = this.frame.node(vertex);
      if (!(child instanceof MappedTask) || !this.vertex.downstream.includes(vertex)) continue;
      child.skippedPositions ??= new Set();
      child.skippedPositions.add(record.position);
    }
  }

  /** Items written out in the file are listed even when they never run. */
  private recordsKnownWithoutRunning(): TaskRecord[] {
    const inputs = expansionInputs(this.vertex);
    if (inputs.some(isArgLeaf)) {
      const records = this.stored.filter((record) => record.state !== "removed");
      if (records.length > 0) this.progress.total += records.length - 1;
      return records;
    }
    try {
      return this.recordsFor(inputs);
    } catch {
      return [];
    }
  }

  /** One record an item: the stored one where there is one. */
  private recordsFor(inputs: readonly Arg[]): TaskRecord[] {
    const { run } = this.frame;
    const expansion = this.vertex.task.expansion as Expansion;
    const items =
      expansion.kind === "kwargs"
        ? argumentSets(inputs[0] as Arg)
        : crossProduct(expansion.inputs.map(([name], index) => [name, inputs[index] as Arg]));
    if (items.length === 0) return [];
    run.reserve(
      items.length - 1,
      `"${this.vertex.id}" expands to ${items.length.toLocaleString("en-US")} items`,
    );
    this.items = items;
    this.progress.total += items.length - 1;
    if (this.placeholder) run.changes.droppedTasks.push(this.placeholder);
    const records = Array.from({ length: items.length }, (_, position) => this.recordAt(position));
    this.removeStoredFrom(items.length);
    return records;
  }

  private recordAt(position: number): TaskRecord {
    const { run, index: lane, key } = this.frame;
    const record =
      this.stored[position] ??
      newTaskRecord(
        this.vertex.id,
        lane === NO_INDEX ? position : run.nextIndex(this.vertex.id),
        lane,
        key,
        position,
      );
    if (record.state !== "pending" && record.state !== "removed") return record;
    record.state = "pending";
    record.key = this.labelOf(record) ?? key;
    run.changes.tasks.add(record);
    return record;
  }

  private labelOf({ position, mapIndex }: TaskRecord): string | undefined {
    const { args, taskflow, expansion } = this.vertex.task;
    if (expansion?.label === undefined) return undefined;
    const item = this.itemAt(position as number) as Arg;
    return renderLabel(expansion.label, { item, args, taskflow, mapIndex, rows: this.frame.rows });
  }

  private removeStoredFrom(position: number): void {
    for (const record of this.stored.slice(position)) {
      record.state = "removed";
      this.frame.run.changes.tasks.add(record);
    }
    this.stored = [];
  }

  private endWithoutItems(state: FinalState, error?: string): void {
    const { index: lane, key } = this.frame;
    const record = this.placeholder ?? newTaskRecord(this.vertex.id, placeholderIndex(lane), lane, key);
    this.removeStoredFrom(0);
    this.settle(record, state, error);
    this.endedAs = state;
    this.report(record);
    this.end();
  }
}
