import { existsSync } from "node:fs";
import path from "node:path";
import { type Conversion, convertProject, saveConversion } from "../../compile/convert/index.js";
import { isDefaultsFile } from "../../compile/defaults.js";
import { UserError } from "../../model/user-error.js";
import type { Settings } from "../../project/settings.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { diagnosticsJson, errorsIn, printDiagnostics } from "../output/diagnostics.js";
import { printAsJson, printLines } from "../output/layout.js";
import { patchLines } from "../output/patch.js";
import { painterFor, plural, printable, shortPath } from "../output/text.js";

export default async function convert({
  settings,
  options: { write = false, airflow3Names, json, all },
  args: [given = settings.dags],
}: Invocation<{
  readonly write?: boolean;
  readonly airflow3Names?: boolean;
  readonly all?: boolean;
}>): Promise<ExitStatus> {
  if (settings.bucket && given === settings.dags)
    throw new UserError("convert works on local files. Download the DAG folder, and name it.");
  const within = path.resolve(given);
  if (!existsSync(within)) throw new UserError(`${within} does not exist`);
  const dags = projectAround(within, settings);
  const { conversions, diagnostics } = await convertProject({ ...settings, dags, within, airflow3Names });
  const hasErrors = errorsIn(diagnostics).length > 0;
  if (write) for (const conversion of conversions) saveConversion(conversion);

  if (json) {
    await printAsJson({
      written: write,
      files: conversions.map(fileJson),
      diagnostics: diagnosticsJson(diagnostics),
    });
  } else {
    const paint = painterFor(process.stdout);
    for (const conversion of conversions) {
      const done = `${printable(shortPath(conversion.file))}: ${plural(conversion.rewrites.length, "spelling")}`;
      await printLines(write ? [done] : patchLines(conversion, paint, process.stdout.isTTY));
    }
    if (conversions.length > 0) process.stderr.write("\n");
    printDiagnostics(diagnostics, process.stderr, { all, command: "convert" });
    if (hasErrors)
      process.stderr.write("A file with errors is left as it is, and so are the defaults that it reads.\n");
    process.stderr.write(`${summary(conversions, write, diagnostics.length > 0)}\n`);
  }
  return hasErrors ? EXIT.failed : EXIT.fine;
}

/** A file's meaning depends on the defaults above it, and that of a defaults file on the DAGs below. */
function projectAround(within: string, { dagsFolder }: Settings): string {
  if (within.startsWith(path.join(dagsFolder, path.sep))) return dagsFolder;
  return isDefaultsFile(within) ? path.dirname(within) : within;
}

function summary(conversions: readonly Conversion[], written: boolean, hasNotes: boolean): string {
  if (conversions.length === 0) return hasNotes ? "Nothing was rewritten." : "There are no old spellings.";
  const count = conversions.reduce((sum, { rewrites }) => sum + rewrites.length, 0);
  const what = `${plural(count, "old spelling")} in ${plural(conversions.length, "file")}`;
  const same = "Every DAG compiles to the same tasks and times";
  return written ? `Rewrote ${what}. ${same}.` : `This rewrites ${what}. ${same}. To apply it, add --write.`;
}

function fileJson({ file, rewrites }: Conversion): object {
  return {
    file: shortPath(file),
    rewrites: rewrites.map(({ at: { line, column }, old, now }) => ({ line, column, old, new: now || null })),
  };
}
