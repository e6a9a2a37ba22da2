import { existsSync } from "node:fs";
import { type CompiledProject, compileProject } from "../compile/index.js";
import { UserError } from "../model/user-error.js";
import type { Settings } from "./settings.js";

/** Compiles the project, or `only` one DAG of it. */
export async function loadProject(settings: Settings, only?: string): Promise<CompiledProject> {
  await requireDags(settings);
  return compileProject({ ...settings, only });
}

/** A DAG folder that is missing is no project with errors: the command cannot start. */
export async function requireDags({ dags, bucket }: Settings): Promise<void> {
  if (bucket) await (await import("./bucket-copy.js")).copyOnce(bucket, dags);
  if (existsSync(dags)) return;
  throw new UserError(
    `${dags} does not exist. Name the DAG folder with --dags, or make one with "dagfleet init".`,
  );
}
