import { type SyncResult, syncSources } from "../../compile/index.js";
import { positionOf } from "../../compile/yaml/index.js";
import { requireDags } from "../../project/load-project.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { diagnosticsJson, errorsIn, printDiagnostics } from "../output/diagnostics.js";
import { fileAndLine, inColumns, printAsJson, printLines } from "../output/layout.js";
import { painterFor, plural, printable, shortPath } from "../output/text.js";

export default async function sync({ settings, options }: Invocation): Promise<ExitStatus> {
  await requireDags(settings);
  const { results, diagnostics } = await syncSources(settings);
  const failures = results.flatMap((result) => (result.state === "failed" ? result.error : []));
  // Where a call has just failed, "run dagfleet sync" would be poor advice.
  const failedAt = new Set(failures.map(fileAndLine));
  const errors = [...failures, ...errorsIn(diagnostics).filter((error) => !failedAt.has(fileAndLine(error)))];
  printDiagnostics(errors);
  if (options.json)
    await printAsJson({ sources: results.map(resultJson), diagnostics: diagnosticsJson(errors) });
  else if (results.length === 0) await printLines(["No for_each takes its rows from a function."]);
  else await printLines(inColumns(results.map(resultRow)));
  return errors.length > 0 ? EXIT.failed : EXIT.fine;
}

function resultRow(result: SyncResult): string[] {
  const paint = painterFor(process.stdout);
  const outcome =
    result.state === "failed"
      ? paint("red", "failed; any rows saved earlier are kept")
      : `${plural(result.rows, "row")}, ${result.state}`;
  return [printable(result.name), outcome, paint("dim", fileAndLine(positionOf(result.source.at)))];
}

function resultJson(result: SyncResult): object {
  const { file, line } = positionOf(result.source.at);
  const rows = result.state === "failed" ? undefined : result.rows;
  return { call: result.name, state: result.state, rows, file: shortPath(file), line };
}
