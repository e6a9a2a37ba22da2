import path from "node:path";
import { compileProject } from "../../src/compile/index.js";
import { changesIn, exportAirflow, writeExport } from "../../src/export/index.js";
import { scratchFolder } from "../support/scratch-folder.js";

const OPTIONS = { airflow: 3, drop: [], include: [], maxMapLength: 1024, privatePaths: [], env: {} };

/** Exports a DAG folder. `errors` and `warnings` are the export's own, as `line: message hint`. */
export async function exportOf(dags, options = {}) {
  const project = await compileProject({
    dags,
    env: options.env ?? {},
    home: path.join(scratchFolder(), "home"),
  });
  const faults = project.diagnostics.filter(({ severity }) => severity === "error");
  if (faults.length > 0) throw new Error(faults.map(({ line, message }) => `${line}: ${message}`).join("\n"));
  const { files, diagnostics } = await exportAirflow(project, { ...OPTIONS, ...options });
  const listed = (wanted) =>
    diagnostics
      .filter(({ severity }) => severity === wanted)
      .map(({ line, message, hint = "" }) => `${line}: ${message} ${hint}`.trim());
  return {
    dags: project.dags.map(({ dag }) => dag),
    files,
    errors: listed("error"),
    warnings: listed("warning"),
    text: (name) => String(files.get(name)?.content),
    write(folder = path.join(scratchFolder(), "out")) {
      writeExport(folder, files, changesIn(folder, files));
      return folder;
    },
  };
}

export const exportFiles = (files, options?) => exportOf(scratchFolder(files), options);
