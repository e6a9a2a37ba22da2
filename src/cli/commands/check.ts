import type { Diagnostic } from "../../model/diagnostic.js";
import { checkRunnable } from "../../project/check/index.js";
import { loadProject } from "../../project/load-project.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { annotate } from "../output/annotations.js";
import { type CheckReport, checkJson, checkLines } from "../output/check.js";
import { errorsIn, printDiagnostics } from "../output/diagnostics.js";
import { printAsJson, printLines } from "../output/layout.js";
import { painterFor } from "../output/text.js";

export default async function check(
  invocation: Invocation<{ readonly strict?: boolean; readonly all?: boolean }>,
): Promise<ExitStatus> {
  const { settings, options } = invocation;
  const started = performance.now();
  const project = await loadProject(settings);
  const loaded = performance.now();
  const checked = await checkRunnable(project, settings);
  const found = [...project.diagnostics, ...checked.diagnostics];
  const report: CheckReport = {
    project,
    diagnostics: options.strict ? found.map((one): Diagnostic => ({ ...one, severity: "error" })) : found,
    functions: checked.functions,
    loadMs: loaded - started,
    importMs: performance.now() - loaded,
  };

  annotate(report.diagnostics, invocation);
  if (options.json) await printAsJson(checkJson(report));
  else {
    printDiagnostics(report.diagnostics, process.stdout, options);
    await printLines(checkLines(report, painterFor(process.stdout)));
  }
  return errorsIn(report.diagnostics).length > 0 ? EXIT.failed : EXIT.fine;
}
