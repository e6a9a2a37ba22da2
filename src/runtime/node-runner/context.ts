import { RETURN_VALUE } from "../../model/attempt.js";
import type { Connection } from "../../model/connection.js";
import { fromValue } from "../../model/js-value.js";
import type { Value } from "../../model/value.js";
import { type InstanceFacts, idempotencyKey, type RunFacts } from "../protocol.js";
import type { TaskContext, Variables } from "../task-context.js";
import type { TaskTurn } from "./turn.js";
import { storable, withinLimit } from "./values.js";

type Fields = Readonly<Record<string, unknown>>;

/** Its functions are its own properties, so that a task can destructure them. */
export class Context implements TaskContext {
  readonly runId: string;
  readonly dagId: string;
  readonly taskId: string;
  readonly mapIndex: number;
  readonly key: string | undefined;
  readonly row: unknown;
  readonly rows: Fields;
  readonly tryNumber: number;
  readonly logicalDate: Date;
  readonly ds: string;
  readonly dataIntervalStart: Date;
  readonly dataIntervalEnd: Date;
  readonly params: Fields;
  readonly conf: Fields;
  readonly idempotencyKey: string;
  readonly event: TaskContext["event"];
  readonly #turn: TaskTurn;

  constructor(turn: TaskTurn, run: RunFacts, instance: InstanceFacts) {
    this.#turn = turn;
    this.event = instance.callback && {
      name: instance.callback.event,
      error: instance.callback.error ?? undefined,
    };
    this.runId = run.runId;
    this.dagId = run.dagId;
    this.taskId = run.taskId;
    this.mapIndex = instance.mapIndex;
    this.key = instance.key;
    this.rows = instance.rows ? (fromValue(instance.rows) as Fields) : {};
    this.row = run.rowName === undefined ? undefined : this.rows[run.rowName];
    this.tryNumber = instance.tryNumber;
    this.logicalDate = new Date(run.logicalDate);
    this.ds = run.ds;
    this.dataIntervalStart = new Date(run.dataIntervalStart);
    this.dataIntervalEnd = new Date(run.dataIntervalEnd);
    this.params = fromValue(run.params) as Fields;
    this.conf = fromValue(run.conf) as Fields;
    this.idempotencyKey = idempotencyKey(run.runId, run.taskId, instance.mapIndex);
  }

  get signal(): AbortSignal {
    return this.#turn.signal;
  }

  readonly pull = async <Output>(task: string, key = RETURN_VALUE): Promise<Output | undefined> => {
    const { value } = await this.#turn.ask<{ value?: Value }>({ about: "output", task, key });
    return value === undefined ? undefined : (fromValue(value) as Output);
  };

  readonly push = (key: string, value: unknown): void => {
    this.#turn.mustBeRunning();
    const message = { type: "push", key: String(key), value: storable(value) };
    this.#turn.channel.sendJson(withinLimit(JSON.stringify(message), this.#turn.task));
  };

  readonly connection = async (id: string): Promise<Connection | undefined> =>
    (await this.#turn.ask<Connection | null>({ about: "connection", id: String(id) })) ?? undefined;

  readonly variables: Variables = {
    get: async (name) => (await this.#turn.ask<string | null>({ about: "variable", name })) ?? undefined,
    set: (name, value) => this.#turn.ask({ about: "setVariable", name, value: String(value) }),
    delete: (name) => this.#turn.ask({ about: "setVariable", name }),
  };
}
