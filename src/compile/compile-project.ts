import { resolve } from "node:path";
import { DEFAULT_LIMITS, type Limits } from "../model/limits.js";
import type { Env } from "../template/index.js";
import { type CompiledProject, combine } from "./combine.js";
import { Compiler } from "./compiler.js";
import { Diagnostics } from "./diagnostics.js";
import { checkPythonFiles, discover } from "./discovery/index.js";
import type { Project } from "./project.js";

export interface ProjectOptions {
  /** A folder, or one file. */
  readonly dags: string;
  /** The DAG folder, when `dags` is a file. By default it is the file's own. */
  readonly folder?: string;
  /** The folder of the outermost defaults file. By default it is the DAG folder. */
  readonly defaults?: string;
  /** Defaults as plain data, which turn the defaults files off. */
  readonly defaultsData?: unknown;
  /** The state folder, which holds the snapshots of rows that functions give. */
  readonly home?: string;
  readonly env?: Env;
  readonly limits?: Limits;
  /** They hold connections and variables, and are never read as DAGs. */
  readonly secretFiles?: Readonly<Record<string, string | undefined>>;
  /** Compile this DAG and no other. Faults of other DAGs go unreported. */
  readonly only?: string;
}

export function projectOf(options: Omit<ProjectOptions, "dags">, folder: string): Project {
  return {
    folder,
    defaultsFolder: resolve(options.defaults ?? folder),
    defaultsData: options.defaultsData,
    home: resolve(options.home ?? ".dagfleet"),
    env: { ...(options.env ?? process.env) },
    limits: options.limits ?? DEFAULT_LIMITS,
    only: options.only,
  };
}

/** Every DAG under a folder, and every fault. Of the user's code only `*.dag.ts` files run, in a child process. */
export async function compileProject(options: ProjectOptions): Promise<CompiledProject> {
  const diagnostics = new Diagnostics();
  const { env, limits, home } = projectOf(options, ".");
  const found = discover({
    path: options.dags,
    dagsFolder: options.folder,
    stateFolder: home,
    secretFiles: options.secretFiles,
    env,
    limits,
    diagnostics,
  });
  const compiler = new Compiler(projectOf(options, found.root));
  const results = found.yamlFiles.map((file) => compiler.compileFile(file));
  for (const result of await compiler.compileModules(found.dagModules)) results.push(result);
  if (options.only === undefined) checkPythonFiles(found.pythonFiles, { diagnostics, limits });
  return combine(results, compiler.project, diagnostics.list);
}
