import { parseJson } from "../model/json.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import type { Operator, Verdict, Work } from "./operator.js";
import { STANDARD } from "./signature.js";
import { textsOf } from "./texts.js";
import { instantOf } from "./times.js";

const FIRST_LOOK_SECONDS = 0.1;
const POKE_INTERVAL_SECONDS = 60;

export const triggerDag: Operator = {
  name: "trigger_dag",
  airflowClass: `${STANDARD}.operators.trigger_dagrun.TriggerDagRunOperator`,
  needsCallable: false,
  parameters: {
    trigger_dag_id: { type: "string", required: true, templated: true },
    trigger_run_id: { type: "string", templated: true },
    conf: { type: "any", templated: true },
    logical_date: { type: "any", templated: true },
    execution_date: { type: "any", templated: true },
    reset_dag_run: { type: "boolean" },
    skip_when_already_exists: { type: "boolean", templated: true },
    fail_when_dag_is_paused: { type: "boolean" },
    wait_for_completion: { type: "boolean", templated: true },
    poke_interval: { type: "duration" },
    allowed_states: { type: "list" },
    failed_states: { type: "list" },
    deferrable: { type: "boolean" },
  },
  async execute(work) {
    const { args } = work;
    const dagId = String(args.trigger_dag_id);
    const date = args.logical_date ?? args.execution_date ?? null;
    const conf = confOf(args.conf as Value | undefined);
    if (work.holdsSecret([conf, textsOf(args.trigger_run_id)])) {
      const advice = "Pass the id of the connection or the name of the variable instead";
      return {
        kind: "failed",
        error: `A run's conf is stored and shown, so it cannot hold a secret. ${advice}`,
        final: true,
      };
    }
    const { runId, existed } = await work.ask("triggerRun", {
      dagId,
      conf,
      logicalDate: date === null ? undefined : await instantOf(date, "logical_date"),
      name: textsOf(args.trigger_run_id)[0],
      reset: isOn(args.reset_dag_run),
      unlessPaused: isOn(args.fail_when_dag_is_paused),
    });
    if (existed) {
      const reason = `${dagId} already has such a run, ${runId}`;
      return isOn(args.skip_when_already_exists)
        ? { kind: "skipped", reason }
        : { kind: "failed", error: reason, final: true };
    }
    if (!work.attempt.postponed) work.note(`Started run ${runId} of ${dagId}`);
    work.push("trigger_run_id", runId);
    return isOn(args.wait_for_completion) ? awaitEnd(work, dagId, runId) : { kind: "success" };
  },
};

/** A template gives the text `True`. */
function isOn(flag: unknown): boolean {
  return String(flag).toLowerCase() === "true";
}

function confOf(conf: Value = null): Value {
  try {
    return (typeof conf === "string" ? parseJson(conf) : conf) ?? {};
  } catch (error) {
    throw new UserError(`conf is not valid JSON: ${messageOf(error)}`);
  }
}

/** Holds no worker while it waits, so a fleet of parents cannot keep its children from running. */
async function awaitEnd({ ask, args, attempt }: Work, dagId: string, runId: string): Promise<Verdict> {
  const [state = "deleted"] = (await ask("runStates", { dagId, runId, tasks: [] })).states;
  if (textsOf(args.allowed_states ?? "success").includes(state)) return { kind: "success" };
  const hasEnded = state !== "queued" && state !== "running";
  if (hasEnded || textsOf(args.failed_states).includes(state))
    return { kind: "failed", error: `Run ${runId} of ${dagId} is ${state}` };
  const soon = FIRST_LOOK_SECONDS * 1.5 ** (attempt.postponed?.count ?? 0);
  return {
    kind: "postponed",
    why: "reschedule",
    seconds: Math.min(soon, Number(args.poke_interval ?? POKE_INTERVAL_SECONDS)),
  };
}
