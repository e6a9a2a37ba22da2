import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { LiveRun } from "../engine/live-run.js";
import type { RunChanges } from "../model/records.js";
import { FINAL_STATES, type TaskState } from "../model/states.js";
import type { Parts } from "./http/handler.js";
import { poolsOf, runningTasks } from "./views/capacity.js";

type Sample = readonly [labels: Record<string, string>, value: number];

const RUN_SECONDS = [1, 5, 15, 60, 300, 900, 3600, 14_400, 86_400];
const REQUEST_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 5];

/**
 * No label holds a DAG, a task or a key, so a fleet of any size gives the same few series. prom-client's
 * default metrics are left out, since they wake the process every 10 ms.
 */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];
  private readonly outcomes = new Map<TaskState, number>(
    [...FINAL_STATES, "up_for_retry" as const].map((state) => [state, 0]),
  );
  private readonly runs = new Histogram({
    name: "dagfleet_run_duration_seconds",
    help: "Runs that have ended on this server, and how long they took.",
    labelNames: ["state"],
    buckets: RUN_SECONDS,
    registers: this.registers,
  });
  private readonly requests = new Histogram({
    name: "dagfleet_http_request_duration_seconds",
    help: "Requests, and the time to their headers.",
    labelNames: ["route", "status"],
    buckets: REQUEST_SECONDS,
    registers: this.registers,
  });

  constructor(parts: Parts) {
    parts.service.onLeader(({ engine }) => engine.observe((run, changes) => this.observe(run, changes)));
    for (const state of ["success", "failed"]) this.runs.zero({ state });
    this.describeService(parts);
    this.describeProcess();
  }

  readonly timeRequests: MiddlewareHandler = async (c, next) => {
    const end = this.requests.startTimer();
    await next();
    const route = matchedRoutes(c).find(({ method }) => method !== "ALL")?.path ?? "none";
    end({ route, status: `${Math.floor(c.res.status / 100)}xx` });
  };

  /** On the engine's hot path, so tasks are counted in plain numbers. */
  private observe({ record, graph, hasEnded }: LiveRun, changes: RunChanges | undefined): void {
    for (const { taskId, state } of changes?.tasks ?? []) {
      const count = this.outcomes.get(state);
      if (count !== undefined && "task" in (graph.vertices.get(taskId) ?? {}))
        this.outcomes.set(state, count + 1);
    }
    const { state, startedAt, endedAt } = record;
    if (hasEnded && endedAt !== null) this.runs.observe({ state }, (endedAt - (startedAt ?? endedAt)) / 1000);
  }

  private describeService({ service, streams }: Parts): void {
    this.read(
      Counter,
      "dagfleet_task_outcomes_total",
      "States that task instances have come to.",
      ["state"],
      () => [...this.outcomes].map(([state, count]) => [{ state }, count]),
    );
    this.read(Gauge, "dagfleet_dags", "DAGs that are deployed.", ["state"], () => {
      const counts = { active: 0, paused: 0, retired: 0 };
      for (const { paused, retiredAt } of service.catalog.dags.values())
        counts[retiredAt !== null ? "retired" : paused ? "paused" : "active"]++;
      return byState(counts);
    });
    this.read(Gauge, "dagfleet_open_runs", "Runs that have not ended.", ["state"], () =>
      // The other metrics matter most when the database is down.
      service.store.history.countOpenRuns().then(byState, () => []),
    );
    this.read(
      Gauge,
      "dagfleet_pool_slots",
      "A pool's slots, and tasks that wait for one.",
      ["pool", "kind"],
      () =>
        poolsOf(service).flatMap(({ name: pool, slots, used, waiting }) =>
          Object.entries({ total: slots, used, waiting }).map(
            ([kind, count]): Sample => [{ pool, kind }, count ?? 0],
          ),
        ),
    );
    this.gauge("dagfleet_running_tasks", "Tasks that are running.", () => runningTasks(service));
    this.gauge("dagfleet_leader", "1 while this server schedules.", () =>
      Number(service.leader !== undefined),
    );
    this.gauge("dagfleet_trouble", "1 while no new work can start.", () =>
      Number(service.trouble !== undefined),
    );
    this.gauge("dagfleet_open_streams", "Event streams and logs being sent.", () => streams.size);
  }

  private describeProcess(): void {
    this.gauge("process_resident_memory_bytes", "Resident memory.", () => process.memoryUsage.rss());
    this.gauge(
      "process_start_time_seconds",
      "When the process started.",
      () => performance.timeOrigin / 1000,
    );
    this.read(Counter, "process_cpu_seconds_total", "User and system CPU time.", [], () => {
      const { user, system } = process.cpuUsage();
      return [[{}, (user + system) / 1e6]];
    });
  }

  private gauge(name: string, help: string, value: () => number): void {
    this.read(Gauge, name, help, [], () => [[{}, value()]]);
  }

  /** A metric whose values are looked up at each scrape. */
  private read(
    Kind: typeof Counter | typeof Gauge,
    name: string,
    help: string,
    labelNames: string[],
    samples: () => Sample[] | Promise<Sample[]>,
  ): void {
    const collect = async (): Promise<void> => {
      const found = await samples();
      metric.reset();
      for (const [labels, value] of found) metric.inc(labels, value);
    };
    const metric: Counter | Gauge = new Kind({ name, help, labelNames, registers: this.registers, collect });
  }
}

function byState(counts: Record<string, number>): Sample[] {
  return Object.entries(counts).map(([state, count]) => [{ state }, count]);
}
