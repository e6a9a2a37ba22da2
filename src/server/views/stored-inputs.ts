import type { Scope, TaskVertex } from "../../core/graph.js";
import { readOutput } from "../../execute/stored-outputs.js";
import { isStored, type Output, type Outputs } from "../../model/attempt.js";
import { type LaneRecord, NO_INDEX } from "../../model/records.js";
import { UserError } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import type { Service } from "../../service/service.js";
import type { FoundInstance } from "./instances.js";

const MOST_BYTES = 1024 * 1024;
const MOST_ITEMS = 10_000;

/** The lanes around an instance, by the scopes inside them. */
export async function lanesAround(
  { store }: Service,
  { report, vertex, record }: FoundInstance,
): Promise<Map<Scope, LaneRecord>> {
  const lanes = new Map<Scope, LaneRecord>();
  for (let { scope } = vertex, index = record.lane; scope.group; scope = scope.group.scope) {
    const lane = await store.instances.lane(report.run.serial, scope.group.id, index);
    if (!lane) break;
    lanes.set(scope, lane);
    index = lane.parent;
  }
  return lanes;
}

/** Other tasks' outputs as one instance sees them, read from the store. What is too much to show is refused. */
export class StoredInputs {
  private bytesLeft = MOST_BYTES;

  constructor(
    private readonly service: Service,
    private readonly found: FoundInstance,
    private readonly lanes: ReadonlyMap<Scope, LaneRecord>,
  ) {}

  /** A list for a mapped task, unless one item is named. */
  async output(name: string, key: string, mapIndex?: number): Promise<Value | undefined> {
    const { report, vertex } = this.found;
    const { store } = this.service;
    const source = report.graph.find(name, vertex.task);
    if (!source || !("task" in source)) return undefined;
    const lane = source.scope.group ? this.lanes.get(source.scope)?.index : NO_INDEX;
    if (lane === undefined)
      throw new UserError(`the results of all the lanes of ${source.id} are not gathered here`);
    if (source.task.expansion && mapIndex === undefined) return this.ofItems(source, lane, key);
    const record = await store.instances.task(
      report.run.serial,
      source.id,
      source.task.expansion ? (mapIndex as number) : lane,
      lane,
    );
    if (!record || record.endedAt === null) throw new UserError(`${source.id} has not ended`);
    const output = outputOf(record.outputs, key);
    return output === undefined ? undefined : this.read(source, output);
  }

  private async ofItems(source: TaskVertex, lane: number, key: string): Promise<Value[]> {
    const { results } = this.service.store;
    const values: Value[] = [];
    for (let after = NO_INDEX; ; ) {
      const page = await results.ofItems(this.found.report.run.serial, source.id, lane, after, 200);
      for (const { outputs, mapIndex } of page) {
        const output = outputOf(outputs, key);
        if (output !== undefined && values.push(await this.read(source, output)) > MOST_ITEMS)
          throw tooLarge(source);
        after = mapIndex;
      }
      if (page.length === 0) return values;
    }
  }

  private read(source: TaskVertex, output: Output): Promise<Value> {
    const bytes = sizeOf(output);
    if (bytes > this.bytesLeft) throw tooLarge(source);
    this.bytesLeft -= bytes;
    return readOutput(this.service.store.files, output);
  }
}

export function outputOf(outputs: Outputs | null, key: string): Output | undefined {
  return outputs && Object.hasOwn(outputs, key) ? outputs[key] : undefined;
}

export function sizeOf(output: Output): number {
  return isStored(output) ? output.bytes : Buffer.byteLength(JSON.stringify(output));
}

function tooLarge({ id }: TaskVertex): UserError {
  return new UserError(`the output of ${id} is too large to show here`);
}
