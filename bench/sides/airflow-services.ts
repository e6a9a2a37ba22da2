import { randomUUID } from "node:crypto";
import path from "node:path";
import { requestJson } from "../harness/http.js";
import { inRepo } from "../harness/paths.js";
import type { Postgres } from "../harness/postgres.js";
import { run, type Started, start, whileUp } from "../harness/processes.js";
import { type Timed, withMemory } from "../harness/usage.js";
import { peerPython } from "../harness/venv.js";
import { freePort, untilAnswering } from "../harness/wait.js";
import { type Results, writeFiles } from "../workloads.js";

export type Env = Readonly<Record<string, string>>;

const TUNING: Env = {
  AIRFLOW__CORE__EXECUTOR: "LocalExecutor",
  AIRFLOW__CORE__PARALLELISM: "16",
  AIRFLOW__CORE__MAX_MAP_LENGTH: "10000",
  AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: "0.1",
  AIRFLOW__CORE__LOAD_EXAMPLES: "False",
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False",
  // The default asks the name server, which can take seconds.
  AIRFLOW__CORE__HOSTNAME_CALLABLE: "socket.gethostname",
  // A busy machine should make Airflow slower, not fail it.
  AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "600",
  AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT: "600",
  AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60",
};

export interface Airflow {
  readonly dags: string;
  readonly scheduler: Started;
  /** The DAG processor, the API server and PostgreSQL. */
  readonly others: readonly Started[];
  /** Waits for a row in Airflow's database. */
  untilExists(select: string): Promise<void>;
  untilLoaded(dagId: string): Promise<void>;
  query(sql: string): Promise<string>;
  /** The time is Airflow's own record of the run, so neither the trigger nor our waiting is in it. */
  run(dagId: string): Promise<Timed & { results: Results }>;
}

export const airflowPython = (): Promise<string> => peerPython("airflow", ["apache-airflow", "dag-factory"]);

export function airflowEnv(home: string): Env {
  return {
    ...TUNING,
    AIRFLOW_HOME: home,
    PYTHONPATH: path.join(home, "dags"),
    AIRFLOW__DAG_FACTORY__ENABLE_TELEMETRY: "False",
  };
}

/** Every task parses its loader again, so a DAG that runs gets a loader that reads only its own file. */
export function writeLoader(dags: string, only?: string): void {
  const source = only ? `, config_filepath=${JSON.stringify(path.join(dags, `${only}.yml`))}` : "";
  // Airflow skips a file that lacks its name.
  const loader = `# airflow\nfrom dagfactory import load_yaml_dags\n\nload_yaml_dags(globals()${source})\n`;
  writeFiles(dags, { [`load_${only ?? "all"}.py`]: loader });
}

/** Migrates the empty database and starts the three services on `home/dags`. They end with the current scope. */
export async function startAirflow(home: string, postgres: Postgres, settings: Env = {}): Promise<Airflow> {
  const cli = [await airflowPython(), inRepo("bench/peers/airflow_preloaded.py")] as const;
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    ...airflowEnv(home),
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgres.url.replace("postgresql:", "postgresql+psycopg2:"),
    AIRFLOW__API__HOST: "127.0.0.1",
    AIRFLOW__API__PORT: String(port),
    AIRFLOW__API__BASE_URL: url,
    AIRFLOW__API_AUTH__JWT_SECRET: randomUUID() + randomUUID(),
    ...settings,
  };
  const password = randomUUID();
  writeFiles(home, { "simple_auth_manager_passwords.json.generated": JSON.stringify({ admin: password }) });
  const options = { cwd: home, env };
  await run([...cli, "db", "migrate"], options);
  // The log server would listen on every address, and no task needs it.
  const scheduler = await start([...cli, "scheduler", "--skip-serve-logs"], options);
  const others = [
    await start([...cli, "dag-processor"], options),
    await start([...cli, "api-server"], options),
    postgres.server,
  ];
  const servers = [scheduler, ...others];
  await whileUp(servers, untilAnswering(`${url}/api/v2/version`));
  const login = await requestJson<{ access_token: string }>(`${url}/auth/token`, {
    username: "admin",
    password,
  });

  const untilExists = (select: string): Promise<void> => whileUp(servers, postgres.untilExists(select));
  const untilLoaded = (dagId: string): Promise<void> =>
    untilExists(`select from dag where dag_id = '${dagId}'`);
  return {
    dags: path.join(home, "dags"),
    scheduler,
    others,
    untilExists,
    untilLoaded,
    query: postgres.query,
    async run(dagId) {
      await untilLoaded(dagId);
      const runId = randomUUID();
      await requestJson(
        `${url}/api/v2/dags/${dagId}/dagRuns`,
        { dag_run_id: runId, logical_date: null },
        login.access_token,
      );
      const ofRun = `dag_id = '${dagId}' and run_id = '${runId}'`;
      const ended = untilExists(`select from dag_run where ${ofRun} and state in ('success', 'failed')`);
      const [, memory] = await withMemory(scheduler, others, ended);
      return { ...memory, ...(await storedRun(postgres, ofRun)) };
    },
  };
}

async function storedRun(postgres: Postgres, ofRun: string): Promise<{ seconds: number; results: Results }> {
  const stored = await postgres.query(
    `select json_build_object(
       'seconds', (select extract(epoch from end_date - start_date) from dag_run where ${ofRun}),
       'results', json_build_object(
         'succeeded', (select count(*) from task_instance where ${ofRun} and state = 'success'),
         'reduced', (select value from xcom where ${ofRun} and task_id = 'reduce' and key = 'return_value')))`,
  );
  return JSON.parse(stored);
}
