import { loadProject } from "../../project/load-project.js";
import { baselineOf } from "../../project/plan/baselines.js";
import { planOf } from "../../project/plan/index.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { diagnosticsJson, errorsIn, printDiagnostics } from "../output/diagnostics.js";
import { printAsJson, printLines } from "../output/layout.js";
import { planJson, planLines } from "../output/plan.js";
import { painterFor, printable } from "../output/text.js";

export default async function plan({
  settings,
  options,
}: Invocation<{ readonly against?: string; readonly all?: boolean }>): Promise<ExitStatus> {
  const project = await loadProject(settings);
  const baseline = await baselineOf(settings, options.against);
  const planned = planOf(baseline.dags, project);
  const errors = errorsIn(project.diagnostics);
  printDiagnostics(errors);
  for (const caveat of baseline.caveats) process.stderr.write(`${printable(caveat)}\n`);
  if (options.json) await printAsJson({ ...planJson(planned), diagnostics: diagnosticsJson(errors) });
  else await printLines(planLines(planned, { paint: painterFor(process.stdout), all: options.all }));
  return errors.length > 0 ? EXIT.failed : EXIT.fine;
}
