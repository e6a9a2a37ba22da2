export { type CompiledProject, combine } from "./combine.js";
export { compileProject, type ProjectOptions, projectOf } from "./compile-project.js";
export { type CallableUse, CompiledDag, type Where } from "./compiled-dag.js";
export { Compiler } from "./compiler.js";
export { type CompiledFleet, type Failure, type FileResult, isBroken } from "./file-result.js";
export { type LoadedDags, type LoadOptions, loadYamlDags } from "./load-yaml-dags.js";
export type { Project } from "./project.js";
export type { ResolvedValue } from "./resolved-config.js";
export {
  type Synced,
  type SyncOptions,
  type SyncResult,
  syncSource,
  syncSources,
} from "./rows/sync.js";
export { versionOf } from "./version.js";
