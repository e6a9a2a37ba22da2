import type { Limits } from "../model/limits.js";
import type { Env } from "../template/index.js";

/** What all the files of a project are compiled with. Paths are absolute. */
export interface Project {
  /** The DAG folder. */
  readonly folder: string;
  /** The folder of the outermost defaults file. */
  readonly defaultsFolder: string;
  /** Defaults as plain data, which turn the defaults files off. */
  readonly defaultsData?: unknown;
  /** The state folder. */
  readonly home: string;
  readonly env: Env;
  readonly limits: Limits;
  /** The folder is a copy of what is at this URL. */
  readonly copyOf?: string;
  /** Compile this DAG and no other. */
  readonly only?: string;
}
