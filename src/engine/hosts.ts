import { whyNeverStarts } from "../core/dispatch/capacity.js";
import type { Dispatcher } from "../core/dispatch/dispatcher.js";
import type { RunHost, StoredRun } from "../core/run/run.js";
import type { Task } from "../model/dag.js";
import { UserError } from "../model/user-error.js";
import type { Store } from "../store/store.js";
import type { Flights } from "./flights.js";
import type { LiveRun } from "./live-run.js";
import type { EngineOptions } from "./options.js";
import type { PastRuns } from "./past-runs.js";

export interface HostParts {
  readonly options: EngineOptions;
  readonly dispatcher: Dispatcher;
  readonly flights: Flights;
  readonly pastRuns: PastRuns;
  wakeAt(run: LiveRun, time: number, wake: () => void): void;
}

/** Ties a run's state machine to the parts of the engine that it needs. */
export async function hostOf(run: LiveRun, parts: HostParts): Promise<RunHost> {
  const { limits, clock, capacity } = parts.options;
  const outOfDate = await tasksOutsideTheirDates(run, clock.now());
  return {
    limits,
    now: () => clock.now(),
    wakeAt: (time, wake) => parts.wakeAt(run, time, wake),
    enqueue: (instance) => parts.dispatcher.enqueue(run.share, instance),
    adopt: (instance) => parts.flights.adopt(run, instance),
    checkSettings(settings) {
      const problem = whyNeverStarts(capacity, settings);
      if (problem) throw new UserError(problem);
    },
    awaitClearance(node, resume) {
      const { task } = node.vertex;
      if (outOfDate.has(task)) resume({ state: "skipped", error: "the run is outside the task's own dates" });
      else if (task.dependsOnPast || task.waitForDownstream) parts.pastRuns.hold(run, node, resume);
      else resume("go");
    },
  };
}

/** A task's own start and end dates bind scheduled runs. Whoever starts a run by hand means all of it. */
async function tasksOutsideTheirDates({ record, dag }: LiveRun, now: number): Promise<Set<Task>> {
  const dated = record.type === "scheduled" ? dag.tasks.filter((task) => task.startDate ?? task.endDate) : [];
  if (dated.length === 0) return new Set();
  const { resolveDate } = await import("../core/timetable/index.js");
  const isOutside = ({ startDate, endDate }: Task): boolean =>
    // A relative start date moves, so it would rule out the very run that it let the schedule make.
    (typeof startDate === "string" && record.logicalDate < resolveDate(startDate, dag.timezone, now)) ||
    (endDate !== undefined && record.logicalDate > resolveDate(endDate, dag.timezone, now));
  return new Set(dated.filter(isOutside));
}

export async function storedState({ tasks }: Store, { record, graph, dag }: LiveRun): Promise<StoredRun> {
  const rootIds = graph.root.vertices.map(({ id }) => id);
  const mappedInLanes = dag.tasks.filter((task) => task.expansion && task.inLanes).map(({ id }) => id);
  return {
    tasks: await tasks.outsideLanes(record.serial, rootIds),
    nextIndexes:
      dag.laneGroups.length > 0 ? await tasks.nextIndexes(record.serial, mappedInLanes) : new Map(),
  };
}
