import { resolve } from "node:path";
import type { Dag } from "../model/dag.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";
import { combine } from "./combine.js";
import { compileProject, projectOf } from "./compile-project.js";
import { Compiler } from "./compiler.js";

/** dag-factory's ways to load. A file beats `configDict`, which beats scanning the folder. */
export interface LoadOptions {
  /** By default `./dags`, or the folder of `configFilepath`. */
  readonly dagsFolder?: string;
  readonly configFilepath?: string;
  /** What a YAML file would hold. */
  readonly configDict?: Readonly<Record<string, unknown>>;
  /** The folder of the outermost `defaults.yml`. By default it is the DAG folder. */
  readonly defaultsConfigPath?: string;
  /** What a `defaults.yml` would hold. No defaults file is read then. */
  readonly defaultsConfigDict?: Readonly<Record<string, unknown>>;
}

export interface LoadedDags {
  readonly dags: readonly Dag[];
  readonly diagnostics: readonly Diagnostic[];
}

const OPTIONS: readonly string[] = [
  "dagsFolder",
  "configFilepath",
  "configDict",
  "defaultsConfigPath",
  "defaultsConfigDict",
] satisfies (keyof LoadOptions)[];

/** An option that was ignored would load another folder than the one that was meant. */
function checkOptions(options: LoadOptions): void {
  if (typeof options !== "object")
    throw new UserError('loadYamlDags takes options, as in { dagsFolder: "dags" }.');
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown !== undefined)
    throw new UserError(`loadYamlDags has no option "${unknown}".${didYouMean(unknown, OPTIONS)}`);
}

/** The DAGs that compile, and what is wrong with the rest. */
export async function loadYamlDags(options: LoadOptions = {}): Promise<LoadedDags> {
  checkOptions(options);
  const { dagsFolder, configFilepath, configDict = {}, defaultsConfigPath, defaultsConfigDict } = options;
  if (defaultsConfigPath !== undefined && defaultsConfigDict !== undefined) {
    throw new UserError("Give defaultsConfigPath or defaultsConfigDict, not both.");
  }
  const defaults = { defaults: defaultsConfigPath, defaultsData: defaultsConfigDict };
  const folder = dagsFolder ?? "dags";
  const project = projectOf(defaults, resolve(folder));
  const { dags, diagnostics } =
    configFilepath === undefined && Object.keys(configDict).length > 0
      ? combine([new Compiler(project).compileData(configDict)], project)
      : await compileProject({ ...defaults, dags: configFilepath ?? folder, folder: dagsFolder });
  return { dags: dags.map(({ dag }) => dag), diagnostics };
}
