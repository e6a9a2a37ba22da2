import type { OutputArg } from "../model/arg.js";
import {
  type Ask,
  type Attempt,
  isStored,
  type Output,
  type Page,
  RETURN_VALUE,
  type RunInfo,
} from "../model/attempt.js";
import { type Connection, parseConnection } from "../model/connection.js";
import { secretsOfConnection, secretsOfVariable } from "../model/sensitive.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, type Value } from "../model/value.js";
import type { StreamPage, StreamPlace, StreamSource } from "../runtime/protocol.js";
import { connectionFromEnv, variableFromEnv } from "../runtime/variables.js";
import type { RunFiles } from "../store/run-files/run-files.js";
import type { Masker } from "./masker.js";
import { openOutput, type Sealing } from "./sealed-outputs.js";

/** A page of a stream ends once its large outputs add up to this. */
const PAGE_BYTES = 4 * 1024 * 1024;

export interface Pulled {
  /** The task is mapped, or in lanes that the asker is outside of, so the value is a list of results. */
  readonly many: boolean;
  readonly value?: Value;
}

/** Other tasks' outputs, connections and variables, as one attempt sees them. The masker learns of every secret. */
export class Sources implements Sealing {
  constructor(
    readonly files: RunFiles,
    private readonly run: RunInfo,
    private readonly attempt: Attempt,
    readonly ask: Ask,
    readonly masker: Masker,
  ) {}

  get runId(): string {
    return this.run.id;
  }

  /** The value of `+task` or `+task['key']`. */
  async reference({ task, key = RETURN_VALUE }: OutputArg): Promise<Value> {
    const atHand =
      this.attempt.inputs && Object.hasOwn(this.attempt.inputs, task) ? this.attempt.inputs[task] : undefined;
    if (atHand && Object.hasOwn(atHand, key)) return this.#read(atHand[key] as Output);
    if (atHand && key === RETURN_VALUE) return null;
    const answer = await this.ask("output", { task, key });
    if (answer.many) return this.#all({ task, key }, answer);
    if (answer.output !== undefined) return this.#read(answer.output);
    if (key === RETURN_VALUE || answer.multipleOutputs) return null;
    const producer = this.run.dag.tasks.find(({ id }) => id === task);
    if (!answer.succeeded && producer?.multipleOutputs !== false) return null;
    const advice = "To read the keys of a result, set multiple_outputs on its task";
    throw new UserError(`"${task}" has no output "${key}". ${advice}`);
  }

  async pull(task: string, key: string, mapIndex?: number): Promise<Pulled> {
    const mapIndexes = mapIndex === undefined ? undefined : [mapIndex];
    const answer = await this.ask("output", { task, key, mapIndexes });
    if (!answer.many)
      return {
        many: false,
        value: answer.output === undefined ? undefined : await this.#read(answer.output),
      };
    const values = await this.#all({ task, key, mapIndexes }, answer);
    return mapIndex === undefined ? { many: true, value: values } : { many: false, value: values[0] };
  }

  async lanes(group: string): Promise<Value[]> {
    return this.#all({ group }, await this.#page({ group }));
  }

  async streamPage(source: StreamSource, { cursor, skip }: StreamPlace = { skip: 0 }): Promise<StreamPage> {
    const page = await this.#page(source, cursor);
    const items: Value[] = [];
    let bytes = 0;
    for (const output of page.items.slice(skip)) {
      if (bytes > PAGE_BYTES) return { items, next: { cursor, skip: skip + items.length } };
      if (isStored(output)) bytes += output.bytes;
      items.push(await this.#read(output));
    }
    return { items, next: page.cursor === undefined ? undefined : { cursor: page.cursor, skip: 0 } };
  }

  async variable(name: string): Promise<string | undefined> {
    const text = variableFromEnv(name) ?? (await this.ask("getVariable", { name })).value;
    if (text !== undefined) this.masker.add(secretsOfVariable(name, text));
    return text;
  }

  async connection(id: string): Promise<Connection | undefined> {
    const text = connectionFromEnv(id) ?? (await this.ask("getConnection", { id })).text;
    const connection = text === undefined ? undefined : parseConnection(id, text);
    if (connection) this.masker.add(secretsOfConnection(connection));
    return connection;
  }

  async setVariable(name: string, value: string | undefined): Promise<void> {
    if (value !== undefined) this.masker.add(secretsOfVariable(name, value));
    await this.ask("setVariable", { name, value });
  }

  #read(output: Output): Value | Promise<Value> {
    return isStored(output) ? openOutput(output, this) : output;
  }

  async #all(source: Source, first: Page<Output>): Promise<Value[]> {
    const values: Value[] = [];
    for (let page = first; ; page = await this.#page(source, page.cursor)) {
      for (const output of page.items) values.push(isStored(output) ? await this.#read(output) : output);
      if (page.cursor === undefined) return values;
    }
  }

  async #page(source: Source, cursor?: number): Promise<Page<Output>> {
    if ("group" in source) return this.ask("lanes", { group: source.group, cursor });
    const answer = await this.ask("output", { ...source, cursor });
    if (answer.many) return answer;
    const value = await this.#read(answer.output ?? []);
    const items = itemsOf(value) ?? entriesOf(value)?.map((pair): Value => ({ $: "tuple", v: pair }));
    if (!items) throw new UserError(`The result of "${source.task}" is not a list, so it cannot be streamed`);
    return { many: true, items };
  }
}

type Source = StreamSource & { readonly mapIndexes?: readonly number[] };
