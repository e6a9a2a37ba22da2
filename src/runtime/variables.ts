/** As in Airflow, the environment comes before any stored variable. */
export function variableFromEnv(name: string): string | undefined {
  return process.env[`AIRFLOW_VAR_${name.toUpperCase()}`];
}

export function connectionFromEnv(id: string): string | undefined {
  return process.env[`AIRFLOW_CONN_${id.toUpperCase()}`];
}
