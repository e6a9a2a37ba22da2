import { loadProject } from "../project/load-project.js";
import { loadSettings } from "../project/settings.js";
import type { LoadedProject, LoadOptions } from "./types.js";

/** Compiles a folder or one file, as `dagfleet list` does. */
export async function loadDags(path: string, options: LoadOptions = {}): Promise<LoadedProject> {
  const { dags, diagnostics } = await loadProject(loadSettings({ ...options, dags: path }));
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  return { dags: dags.map(({ dag }) => dag), diagnostics, errors };
}
