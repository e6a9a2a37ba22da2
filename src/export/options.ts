import type { Env } from "../template/index.js";

/** What Airflow cannot do, and an export may leave out when it is told to. */
export const DROPS = {
  "rate-limits": "rate_limit",
  "lane-settings": "settings that a lane's row gives",
  "late-alerts": "late_after",
  "fail-fast": "fail_fast, beside trigger rules that Airflow forbids with it",
  "doc-functions": "a function that gives a DAG's doc",
  timetables: "a timetable that cannot be exported; the DAG then runs only when triggered",
  arguments: "an argument that Airflow's class lacks",
} as const;
export type Drop = keyof typeof DROPS;

export type AirflowMajor = 2 | 3;

export const DEFAULT_MAX_MAP_LENGTH = 1024;

export interface ExportOptions {
  readonly airflow: AirflowMajor;
  readonly drop: readonly Drop[];
  /** Airflow's `core.max_map_length`. */
  readonly maxMapLength: number;
  /** Globs, from the DAG folder, of more files that tasks read. */
  readonly include: readonly string[];
  /** The version of Airflow that the MWAA environment runs. */
  readonly mwaa?: string;
  /** Files and folders that are never copied: secrets, state, and the export itself. */
  readonly privatePaths: readonly string[];
  /** The environment that the DAGs were compiled in, whose secrets must not be written. */
  readonly env: Env;
}

export interface ExportedFile {
  readonly content: string | Buffer;
  readonly isExecutable?: boolean;
}

/** By path below the output folder, with forward slashes. */
export type ExportedFiles = Map<string, ExportedFile>;

export const SUPPORT = "dagfleet_airflow";
export const PROJECT = "dagfleet_project";
export const CODE = `${PROJECT}/dags`;
