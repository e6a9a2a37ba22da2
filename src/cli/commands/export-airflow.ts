import path from "node:path";
import {
  type Changes,
  changesIn,
  DEFAULT_MAX_MAP_LENGTH,
  DROPS,
  type Drop,
  type ExportOptions,
  exportAirflow,
  mwaaVersion,
  writeExport,
} from "../../export/index.js";
import { didYouMean } from "../../model/suggest.js";
import { UserError } from "../../model/user-error.js";
import { wholeNumber } from "../../project/config-file.js";
import { loadProject } from "../../project/load-project.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { annotate } from "../output/annotations.js";
import { diagnosticsJson, errorsIn, printDiagnostics } from "../output/diagnostics.js";
import { printAsJson, printLines } from "../output/layout.js";
import { plural, printable, shortPath } from "../output/text.js";

interface Options {
  readonly out: string;
  readonly airflow?: string;
  readonly check?: boolean;
  readonly mwaa?: string | true;
  readonly drop?: readonly string[];
  readonly include?: readonly string[];
  readonly maxMapLength?: string;
  readonly all?: boolean;
}

const NO_CHANGES: Changes = { added: [], changed: [], removed: [] };
const MOST_LISTED = 20;

export default async function exportToAirflow(invocation: Invocation<Options>): Promise<ExitStatus> {
  const { settings, options } = invocation;
  const out = path.resolve(options.out);
  if (`${out}${path.sep}`.startsWith(path.join(settings.dagsFolder, path.sep)))
    throw new UserError(
      "--out must be outside the DAG folder, where dagfleet would read the export as part of the project.",
    );
  const wanted = exportOptions(invocation, out);
  const project = await loadProject(settings);
  const exported = await exportAirflow(project, wanted);
  // Where dag-factory would read the source otherwise, the export keeps dagfleet's reading.
  const diagnostics = [...project.diagnostics.filter(({ differs }) => !differs), ...exported.diagnostics];
  const hasErrors = errorsIn(diagnostics).length > 0;
  const changes = hasErrors ? NO_CHANGES : changesIn(out, exported.files);
  const isStale = Object.values(changes).some((names) => names.length > 0);
  if (!options.check) writeExport(out, exported.files, changes);

  annotate(diagnostics, invocation);
  if (options.json) {
    const written = !hasErrors && !options.check;
    await printAsJson({
      dags: project.dags.length,
      written,
      ...changes,
      diagnostics: diagnosticsJson(diagnostics),
    });
  } else {
    printDiagnostics(diagnostics, process.stderr, { all: options.all, command: "export airflow" });
    const what = `${plural(project.dags.length, "DAG")} for Airflow ${wanted.airflow}`;
    await printLines(
      hasErrors ? ["Nothing was exported."] : summary(changes, shortPath(out), what, options.check),
    );
  }
  return hasErrors || (options.check && isStale) ? EXIT.failed : EXIT.fine;
}

function exportOptions({ settings, options }: Invocation<Options>, out: string): ExportOptions {
  if (options.airflow !== undefined && !/^[23]$/.test(options.airflow))
    throw new UserError(`--airflow must be 2 or 3, not ${options.airflow}`);
  const major = options.airflow === undefined ? undefined : options.airflow === "2" ? 2 : 3;
  const mwaa = options.mwaa && mwaaVersion(options.mwaa, major);
  const drop = (options.drop ?? [])
    .flatMap((list) => list.split(","))
    .map((name) => name.trim().toLowerCase().replaceAll("_", "-"));
  const unknown = drop.find((name) => !Object.hasOwn(DROPS, name));
  if (unknown !== undefined) {
    const names = Object.keys(DROPS);
    throw new UserError(`--drop takes ${names.join(", ")}, not "${unknown}".${didYouMean(unknown, names)}`);
  }
  return {
    airflow: major ?? (mwaa?.startsWith("2.") ? 2 : 3),
    mwaa,
    env: settings.env,
    drop: drop as Drop[],
    include: options.include ?? [],
    maxMapLength: wholeNumber(options.maxMapLength ?? String(DEFAULT_MAX_MAP_LENGTH), "--max-map-length"),
    privatePaths: [
      settings.home,
      out,
      ...Object.values(settings.secretFiles).filter((file) => file !== undefined),
    ],
  };
}

function summary(changes: Changes, out: string, what: string, isCheck = false): string[] {
  const kinds = Object.entries<readonly string[]>({ ...changes }).filter(([, names]) => names.length > 0);
  if (kinds.length === 0) return [`${out} is up to date: ${what}.`];
  const counts = kinds.map(([kind, names]) => `${plural(names.length, "file")} ${kind}`).join(", ");
  if (!isCheck) return [`Exported ${what} to ${out}: ${counts}.`];
  const lines = kinds.flatMap(([kind, names]) => names.map((name) => `${kind.padEnd(8)}${printable(name)}`));
  return [...lines.slice(0, MOST_LISTED), `${out} is out of date. An export would leave ${counts}.`];
}
