/** What a runner is told about the task that it calls a function for. */
import { fileURLToPath } from "node:url";
import type { Callable } from "../model/arg.js";
import type { Attempt } from "../model/attempt.js";
import type { Limits } from "../model/limits.js";
import { type ClientRequests, clientUrl } from "../operators/clients/client.js";
import { type InstanceFacts, locate, type TaskInfo, type Use } from "../runtime/protocol.js";
import type { Arguments } from "./arguments.js";
import type { WorkerOptions } from "./executor.js";
import { neighboursOf } from "./neighbours.js";
import type { Plan } from "./plan.js";

/** An Airflow operator may have a job to cancel elsewhere. */
const ON_KILL_MS = 10_000;

export async function taskInfo(
  plan: Plan,
  use: Use,
  args: Arguments,
  options: WorkerOptions,
  callable = plan.task.callable as Callable,
): Promise<TaskInfo> {
  const { run, task } = plan;
  const { dag } = run;
  const info: TaskInfo = {
    callable: locate(callable, options.dagsFolder),
    use,
    outputBytes: options.limits.output_bytes,
    strict: task.taskflow,
    graceMs: plan.operator ? undefined : ON_KILL_MS,
    run: {
      runId: run.id,
      runType: run.type,
      dagId: dag.id,
      taskId: task.id,
      task: plan.position,
      logicalDate: run.logicalDate,
      ds: new Date(run.logicalDate).toISOString().slice(0, 10),
      dataIntervalStart: run.dataIntervalStart,
      dataIntervalEnd: run.dataIntervalEnd,
      runAfter: run.runAfter,
      startedAt: run.startedAt,
      params: await args.params(),
      conf: run.conf,
      rowName: (dag.laneGroups.find(({ id }) => id === task.inLanes) ?? dag.fleet)?.as,
      airflow2Names: dag.templates.airflow2Names,
      env: plan.env,
      label: task.expansion?.label,
      inlets: task.inlets,
      outlets: task.outlets,
      ...(dag.templates.airflow2Names && (await neighboursOf(run))),
    },
  };
  if (plan.paramLeaves.length > 0) return info;
  plan.info ??= info;
  return plan.info;
}

export function clientInfo(name: keyof ClientRequests, limits: Limits): TaskInfo {
  const file = fileURLToPath(clientUrl(name));
  const callable = { runtime: "node", file, name: "serve" } as const;
  return { callable, bundle: file, use: "built-in", outputBytes: limits.output_bytes };
}

export function instanceFacts({ run: { dag } }: Plan, attempt: Attempt): InstanceFacts {
  return {
    mapIndex: attempt.mapIndex,
    tryNumber: attempt.tryNumber,
    maxTries: attempt.maxTries,
    key: attempt.key ?? dag.fleet?.key,
    rows: dag.fleet ? { [dag.fleet.as]: dag.fleet.row, ...attempt.rows } : attempt.rows,
    reportStart: attempt.reportStart,
    reschedules: attempt.postponed?.count,
    callback: attempt.callback,
  };
}
