import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { rootCertificates } from "node:tls";
import { requestJson } from "../harness/http.js";
import { inRepo } from "../harness/paths.js";
import { start, whileUp } from "../harness/processes.js";
import type { Measurement, Service } from "../harness/scenario.js";
import { millisecondsEach, perSecond, sampleOf, type Timed, timeCommand } from "../harness/usage.js";
import { peerPython } from "../harness/venv.js";
import { freePort, stopwatch, until, untilAnswering } from "../harness/wait.js";
import { chain, checkResults, fanout, type Job, stages, type Workload } from "../workloads.js";

/** Threads are Prefect's default. Its processes are a pool, so each serves many tasks. */
type Isolation = "threads" | "processes";

const RECORDING_SECONDS = 120;

const SETTINGS = {
  PREFECT_SERVER_ANALYTICS_ENABLED: "false",
  PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false",
  PREFECT_SERVER_UI_ENABLED: "false",
  PREFECT_LOGGING_LEVEL: "WARNING",
};

interface FlowRun extends Timed {
  /** Waits for the server to catch up, then throws unless the results are right. */
  check(): Promise<void>;
}

type RunFlow = (
  workload: Workload,
  size: number,
  isolation: Isolation,
  start: "warm" | "cold",
) => Promise<FlowRun>;

const prefectPython = (): Promise<string> => peerPython("prefect", ["prefect"]);

/** A local server on its default SQLite database. It ends with the current scope. */
async function startPrefect(home: string): Promise<RunFlow> {
  const [python, port] = [await prefectPython(), await freePort()];
  const api = `http://127.0.0.1:${port}/api`;
  // Each new client reads the trusted certificates, even for plain HTTP. The full list would be most of a pooled task.
  const certificates = path.join(home, "certificates.pem");
  writeFileSync(certificates, rootCertificates[0] ?? "");
  const env = {
    ...SETTINGS,
    PREFECT_HOME: home,
    PREFECT_API_URL: api,
    PREFECT_API_SSL_CERT_FILE: certificates,
  };
  const options = { cwd: home, env };
  const server = await start(
    [python, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", String(port)],
    options,
  );
  await whileUp([server], untilAnswering(`${api}/health`));

  return async (workload, size, isolation, start) => {
    const report = path.join(home, "report.json");
    const args = [
      inRepo("bench/peers/prefect_flows.py"),
      workload.dagId,
      String(size),
      isolation,
      start,
      report,
    ];
    const timed = await timeCommand([python, ...args], options, [server]);
    const { id, seconds } = JSON.parse(readFileSync(report, "utf8")) as { id: string; seconds: number };
    const check = async (): Promise<void> => {
      const succeeded = await recordedTasks(api, id, workload.expected(size).succeeded);
      checkResults({ succeeded, reduced: savedResult(path.join(home, "storage", id)) }, workload, size);
    };
    return { ...timed, seconds, check };
  };
}

/** The server records task runs some time after the flow has reported them. */
async function recordedTasks(api: string, flowRunId: string, expected: number): Promise<number> {
  const filter = {
    flow_runs: { id: { any_: [flowRunId] } },
    task_runs: { tags: { all_: ["work"] }, state: { name: { any_: ["Completed"] } } },
  };
  const elapsed = stopwatch();
  let recorded = 0;
  await until(async () => {
    recorded = await requestJson<number>(`${api}/task_runs/count`, filter);
    return recorded >= expected || elapsed() > RECORDING_SECONDS;
  }, 250);
  return recorded;
}

function savedResult(file: string): number | null {
  return existsSync(file) ? Number(JSON.parse(readFileSync(file, "utf8")).result) : null;
}

const warmPrefect: Service<RunFlow> = { name: "Prefect", start: ({ folder }) => startPrefect(folder) };

function prefectRun({ workload, size, figure }: Job, isolation: Isolation): Measurement<RunFlow> {
  return {
    side: "prefect",
    variant: isolation === "threads" ? "threads" : "process pool",
    size,
    describe: workload.describe,
    repeats: 2,
    service: warmPrefect,
    async measure({ size }, runFlow) {
      const flowRun = await runFlow(workload, size, isolation, "warm");
      await flowRun.check();
      return sampleOf(flowRun, figure, workload.expected(size).succeeded);
    },
  };
}

function bothWays(job: Job): Record<Isolation, Measurement> {
  return { threads: prefectRun(job, "threads"), processes: prefectRun(job, "processes") };
}

export const prefectFanout = bothWays({ workload: fanout, size: [100, 5], figure: perSecond });
export const prefectStages = bothWays({ workload: stages, size: [10, 2], figure: perSecond });
export const prefectChain = bothWays({ workload: chain, size: [20, 3], figure: millisecondsEach });

/** From an empty home folder: the server's start, then the whole of the flow's process. */
export function prefectFirstRun({ workload, size, figure }: Job): Measurement {
  return {
    side: "prefect",
    variant: "threads",
    size,
    describe: workload.describe,
    repeats: 2,
    async measure({ folder, size }) {
      await prefectPython();
      const elapsed = stopwatch();
      const runFlow = await startPrefect(folder);
      const flowRun = await runFlow(workload, size, "threads", "cold");
      const seconds = elapsed();
      await flowRun.check();
      return sampleOf({ ...flowRun, seconds }, figure, workload.expected(size).succeeded);
    },
  };
}
