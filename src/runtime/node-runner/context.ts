import { RETURN_VALUE } from "../../model/attempt.js";
import { fromValue } from "../../model/js-value.js";
import type { Value } from "../../model/value.js";
import { type InstanceFacts, idempotencyKey, type RunFacts } from "../protocol.js";
import type { TaskContext, Variables } from "../task-context.js";
import type { Turn } from "./turn.js";
import { storable, withinLimit } from "./values.js";

type Fields = Readonly<Record<string, unknown>>;

/** Every field is the object's own, so that it can be destructured, spread and logged. */
export function contextOf(turn: Turn, run: RunFacts, instance: InstanceFacts): TaskContext {
  const rows = instance.rows ? (fromValue(instance.rows) as Fields) : {};
  const logicalDate = new Date(run.logicalDate);
  return {
    runId: run.runId,
    dagId: run.dagId,
    taskId: run.taskId,
    mapIndex: instance.mapIndex,
    key: instance.key,
    row: run.rowName === undefined ? undefined : rows[run.rowName],
    rows,
    tryNumber: instance.tryNumber,
    logicalDate,
    ds: logicalDate.toISOString().slice(0, 10),
    dataIntervalStart: new Date(run.dataIntervalStart),
    dataIntervalEnd: new Date(run.dataIntervalEnd),
    params: fromValue(run.params) as Fields,
    conf: fromValue(run.conf) as Fields,
    idempotencyKey: idempotencyKey(run.runId, run.taskId, instance.mapIndex),
    get signal() {
      return turn.signal;
    },
    async pull<Output>(task: string, key = RETURN_VALUE) {
      const { value } = await turn.ask<{ value?: Value }>({ about: "output", task, key });
      return value === undefined ? undefined : (fromValue(value) as Output);
    },
    push(key, value) {
      turn.mustBeRunning();
      const message = { type: "push", key: String(key), value: storable(value) };
      turn.channel.sendJson(withinLimit(JSON.stringify(message), turn.task));
    },
    variables: variablesOf(turn),
  };
}

function variablesOf(turn: Turn): Variables {
  return {
    get: async (name) => (await turn.ask<string | null>({ about: "variable", name })) ?? undefined,
    set: (name, value) => turn.ask({ about: "setVariable", name, value: String(value) }),
    delete: (name) => turn.ask({ about: "setVariable", name }),
  };
}
