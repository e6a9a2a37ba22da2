export { loadDags } from "./load-dags.js";
export { runDag } from "./run-dag.js";
export type * from "./types.js";
