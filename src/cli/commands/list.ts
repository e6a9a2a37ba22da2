import path from "node:path";
import type { CompiledDag } from "../../compile/index.js";
import { describeSchedule } from "../../core/timetable/describe.js";
import { loadProject } from "../../project/load-project.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { dagTable } from "../output/dag-table.js";
import { errorsIn, printDiagnostics } from "../output/diagnostics.js";
import { printAsJson, printLines } from "../output/layout.js";
import { painterFor, plural, printable, shortPath } from "../output/text.js";

export default async function list({
  settings,
  options,
}: Invocation<{ readonly all?: boolean }>): Promise<ExitStatus> {
  const { dags, diagnostics, folder } = await loadProject(settings);
  if (options.json) await printAsJson(dags.map((compiled) => entryOf(compiled, folder)));
  else if (dags.length === 0) process.stderr.write(`No DAGs in ${printable(shortPath(settings.dags))}.\n`);
  else {
    const all = options.all || !process.stdout.isTTY;
    await printLines(dagTable(dags, { paint: painterFor(process.stdout), all }));
  }

  const errors = errorsIn(diagnostics);
  const warnings = diagnostics.length - errors.length;
  if (errors.length > 0) process.stderr.write("\n");
  printDiagnostics(errors);
  if (warnings > 0) process.stderr.write(`dagfleet check shows ${plural(warnings, "warning")}.\n`);
  return errors.length > 0 ? EXIT.failed : EXIT.fine;
}

function entryOf({ dag, file }: CompiledDag, folder: string): object {
  return {
    dag_id: dag.id,
    file: path.relative(folder, file),
    schedule: describeSchedule(dag.schedule),
    tasks: dag.tasks.length,
    tags: dag.tags,
    fleet: dag.fleet?.template,
    key: dag.fleet?.key,
  };
}
