import type { Generated, Kysely } from "kysely";
import type { RunInfo } from "../model/attempt.js";
import type { Role } from "../model/roles.js";
import type { LaneState, RunState, TaskState } from "../model/states.js";

/** Times are milliseconds since the epoch, flags are 0 or 1, and structured values are JSON text. */
export interface Tables {
  schema_version: { version: number };
  dag_versions: { version: string; dag_id: string; definition: string; created_at: number };
  runs: RunsTable;
  tasks: TasksTable;
  tries: TriesTable;
  lanes: LanesTable;
  /** The values of both are encrypted. */
  connections: { name: string; value: string };
  variables: { name: string; value: string };
  dags: DagsTable;
  asset_events: { serial: Generated<number>; uri: string; run: number; created_at: number };
  messages: { serial: Generated<number>; recipient: string; request: string; reply: string | null };
  run_files: { id: string; run_id: string; name: string; end_at: number; bytes: Buffer };
  notes: { name: string; value: string };
  tokens: { name: string; role: Role; token_hash: string; cookie_hash: string; created_at: number };
  audit: {
    serial: Generated<number>;
    created_at: number;
    actor: string;
    action: string;
    target: string;
    details: string;
  };
}

export type Db = Kysely<Tables>;

export interface RunsTable {
  serial: Generated<number>;
  id: string;
  dag_id: string;
  version: string;
  type: RunInfo["type"];
  state: RunState;
  logical_date: number;
  data_interval_start: number;
  data_interval_end: number;
  run_after: number;
  conf: string;
  created_at: number;
  started_at: number | null;
  ended_at: number | null;
  error: string | null;
  owner: string | null;
  cause: string | null;
}

export interface DagsTable {
  dag_id: string;
  version: string;
  file: string;
  fleet: string | null;
  paused: number;
  retired_at: number | null;
  /** Grows with every change to any row, so that a reader can ask for what is new. */
  revision: number;
  last_scheduled: string | null;
  updated_assets: string;
}

export interface TriesTable {
  run: number;
  task_id: string;
  map_index: number;
  tries: number;
  state: TaskState;
  started_at: number | null;
  ended_at: number | null;
  error: string | null;
}

export interface TasksTable extends TriesTable {
  lane: number;
  position: number | null;
  key: string | null;
  free_tries: number;
  losses: number;
  postponements: number;
  not_before: number | null;
  outputs: string | null;
  multiple_outputs: number;
  steering: string | null;
  /** The run ended before this instance did, so it is taken up again if the run is. */
  cut_short: number;
}

export interface LanesTable {
  run: number;
  group_id: string;
  lane_index: number;
  parent: number;
  position: number;
  key: string;
  data: string;
  state: LaneState;
  task_id: string | null;
  error: string | null;
  cut_short: number;
}
