import type { Callable } from "../model/arg.js";
import { UserError } from "../model/user-error.js";
import { itemsOf, type Value } from "../model/value.js";
import type { Result } from "../runtime/protocol.js";
import type { Operator, Work } from "./operator.js";
import { Sensing } from "./sensing.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";
import { textsOf } from "./texts.js";
import { instantOf } from "./times.js";

export const externalTaskSensor: Operator = {
  name: "external_task_sensor",
  airflowClass: `${STANDARD}.sensors.external_task.ExternalTaskSensor`,
  needsCallable: false,
  parameters: {
    external_dag_id: { type: "string", required: true, templated: true },
    external_task_id: { type: "string", templated: true },
    external_task_ids: { type: "list", templated: true },
    external_task_group_id: { type: "string", templated: true },
    allowed_states: { type: "list" },
    skipped_states: { type: "list" },
    failed_states: { type: "list" },
    execution_delta: { type: "duration" },
    execution_date_fn: { type: "function" },
    check_existence: { type: "boolean" },
    poll_interval: { type: "duration" },
    ...SENSOR_PARAMETERS,
    ...DEFERRAL_PARAMETERS,
  },
  async execute(work) {
    const dates = await logicalDates(work);
    return new Sensing(work).poll(() => poke(work, dates));
  },
};

async function logicalDates(work: Work): Promise<number[]> {
  const { execution_delta: delta, execution_date_fn: chooser } = work.args;
  const { logicalDate } = work.run;
  if (!chooser) return [logicalDate - Number(delta ?? 0) * 1000];
  if (delta !== undefined) throw new UserError("Give execution_delta or execution_date_fn, not both");
  const given: Value = {
    $: "datetime",
    v: new Date(logicalDate).toISOString().replace("Z", "+00:00"),
    zone: "UTC",
  };
  const chosen = await work.callHook((chooser as { callable: Callable }).callable, [given]);
  return Promise.all(
    (itemsOf(chosen) ?? [chosen]).map((date) => instantOf(date, "What execution_date_fn returns")),
  );
}

async function poke({ args, ask }: Work, dates: readonly number[]): Promise<Result | boolean> {
  const dagId = String(args.external_dag_id);
  const tasks = [args.external_task_id, args.external_task_ids, args.external_task_group_id].flatMap(textsOf);
  const states: string[] = [];
  for (const logicalDate of dates) {
    const answer = await ask("runStates", { dagId, logicalDate, tasks });
    if (answer.unknown && args.check_existence === true)
      return { kind: "failed", error: answer.unknown, final: true };
    states.push(...(answer.states.length > 0 ? answer.states : ["none"]));
  }
  const among = (name: string): string | undefined =>
    states.find((state) => textsOf(args[name]).includes(state));
  const what = tasks.length > 0 ? `${tasks.join(", ")} of ${dagId}` : dagId;
  const [failed, skipped] = [among("failed_states"), among("skipped_states")];
  if (failed && args.soft_fail !== true) return { kind: "failed", error: `${what} is ${failed}` };
  if (failed ?? skipped) return { kind: "skipped", reason: `${what} is ${failed ?? skipped}` };
  const allowed = textsOf(args.allowed_states ?? "success");
  return states.every((state) => allowed.includes(state));
}
