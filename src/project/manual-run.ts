import { whyNeverStarts } from "../core/dispatch/capacity.js";
import { confProblems } from "../core/params.js";
import type { RunRequest } from "../engine/new-run.js";
import type { Dag } from "../model/dag.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, type Value } from "../model/value.js";
import type { Settings } from "./settings.js";

/** A run that someone asked for. Throws, before anything has started, if it could not go through. */
export async function manualRun(
  { dag, version }: { readonly dag: Dag; readonly version: string },
  { conf = {}, logicalDate }: { readonly conf?: Value; readonly logicalDate: number },
  settings: Settings,
): Promise<RunRequest> {
  if (!entriesOf(conf)) throw new UserError('the conf must be a JSON object, as in {"name": "value"}');
  const problems = await confProblems(dag, conf);
  for (const task of dag.tasks) {
    const problem = whyNeverStarts(settings, task);
    if (problem) problems.push(`${task.id}: ${problem}`);
  }
  if (problems.length > 0) throw new UserError(`${dag.id} cannot run: ${problems.join("; ")}`);
  if (dag.schedule.kind === "manual") return { dag, version, conf, logicalDate };
  const { manualInterval } = await import("../core/timetable/index.js");
  return { dag, version, conf, logicalDate, ...manualInterval(dag, logicalDate) };
}
