const MB = 1024 * 1024;

/** Each is a setting under `limits:`, by the same name. */
export const DEFAULT_LIMITS = {
  config_file_bytes: 50 * MB,
  config_depth: 100,
  config_nodes: 5_000_000,
  table_rows: 1_000_000,
  dags: 50_000,
  dag_file_seconds: 30,
  run_tasks: 2_000_000,
  backfill_runs: 100_000,
  output_bytes: 64 * MB,
  template_bytes: 10 * MB,
  log_bytes: 100 * MB,
  request_bytes: 10 * MB,
};

export type LimitName = keyof typeof DEFAULT_LIMITS;
export type Limits = Readonly<Record<LimitName, number>>;

/** The refusal for input past a limit. `finding` says what was too large, as in "the table has 7 rows". */
export function pastLimit(finding: string, name: LimitName, limits: Limits): string {
  return `${finding}, past the limit of ${limits[name].toLocaleString("en-US")} (setting limits.${name})`;
}
