import { missingWorker } from "../../core/dispatch/crew.js";
import { nodeOf, type Vertex } from "../../core/graph.js";
import { emptyTally, judge } from "../../core/trigger-rules.js";
import { NO_INDEX, type RunRecord } from "../../model/records.js";
import { isFinal, type TaskState } from "../../model/states.js";
import { isoTime } from "../../model/time.js";
import type { Service } from "../../service/service.js";
import type { Store } from "../../store/store.js";
import type { Waiting } from "../contract/index.js";
import { leadersView } from "../leader-views.js";
import type { FoundInstance } from "./instances.js";

const MOST_NAMED = 5;

/** Why an instance has not started. The store tells most of it, and the leader's engine the rest. */
export async function whyWaiting(service: Service, found: FoundInstance): Promise<Waiting | null> {
  const { store, clock, settings } = service;
  const { report, vertex, record } = found;
  const { state, notBefore } = record;
  if (state === "running" || state === "removed" || isFinal(state)) return null;
  if (report.run.state === "queued") {
    const message = `The run is queued. ${report.dag.id} runs ${report.dag.maxActiveRuns} at a time (max_active_runs).`;
    return { reason: "run_queued", message };
  }
  if (notBefore !== null && notBefore > clock.now()) {
    const until = isoTime(notBefore);
    return state === "up_for_retry"
      ? { reason: "retry", message: `Try ${record.tries + 1} waits for the retry delay.`, until }
      : {
          reason: "reschedule",
          message: "It asked to be started again later, and holds no worker meanwhile.",
          until,
        };
  }
  const lane = vertex.scope.group && record.lane;
  const { isLive, waitsFor } = await leadersView(service, "placeInEngine", {
    runId: report.run.id,
    taskId: vertex.id,
    lane,
  });
  if (waitsFor) return { reason: "capacity", message: `It waits for ${waitsFor}.` };
  const held =
    state === "pending" ? ((await forUpstream(store, found)) ?? (await forPast(store, found))) : undefined;
  if (held) return held;
  if (settings.broker && !isLive && !vertex.task.laneSettings?.queue) {
    const { workers = [] } = (await store.notes.get("workers")) ?? {};
    if (!workers.some(({ queues }) => queues.includes(vertex.task.queue)))
      return { reason: "capacity", message: `It waits for ${missingWorker(vertex.task.queue)}.` };
  }
  const { lanes } = vertex.scope.group ?? {};
  if (lanes && isLive) {
    return {
      reason: "lane",
      message: `Its lane waits for one of the ${lanes.maxActive} places in ${lanes.id} (max_active).`,
    };
  }
  return { reason: "capacity", message: "It is ready, and waits for its turn." };
}

async function forUpstream(
  store: Store,
  { report, vertex: task, record }: FoundInstance,
): Promise<Waiting | undefined> {
  let vertex: Vertex = task;
  // With no lane yet, it waits for whatever its group waits for.
  while (record.lane === NO_INDEX && vertex.scope.group) vertex = vertex.scope.group;
  const tally = emptyTally();
  const open = new Set<Vertex>();
  for (const before of new Set([...vertex.upstream, ...vertex.sources])) {
    const states = await statesIn(store, report.run, before.id, record.lane);
    if (states.length === 0 || !states.every(isFinal)) open.add(before);
    if (vertex.upstream.includes(before)) for (const state of states) if (isFinal(state)) tally[state]++;
  }
  const isRuleMet = judge(nodeOf(vertex).triggerRule, tally, false) === "run";
  const upstream = [...open]
    .filter((before) => !isRuleMet || vertex.sources.includes(before))
    .map(({ id }) => id);
  if (upstream.length === 0) return undefined;
  const more = upstream.length > MOST_NAMED ? ` and ${upstream.length - MOST_NAMED} more` : "";
  return {
    reason: "upstream",
    message: `It waits for ${upstream.slice(0, MOST_NAMED).join(", ")}${more}.`,
    upstream,
  };
}

async function forPast(
  store: Store,
  { report, vertex, record }: FoundInstance,
): Promise<Waiting | undefined> {
  const { task, scope } = vertex;
  const previous =
    task.dependsOnPast || task.waitForDownstream ? await store.runs.before(report.run) : undefined;
  if (!previous) return undefined;
  const key =
    scope.group && (await store.instances.lane(report.run.serial, scope.group.id, record.lane))?.key;
  const [lane] = scope.group
    ? await store.resets.findLanes(previous.serial, scope.group.id, "key", [key ?? ""])
    : [NO_INDEX];
  if (lane === undefined) return undefined;
  for (const { id } of [vertex, ...(task.waitForDownstream ? vertex.downstream : [])]) {
    const states = await statesIn(store, previous, id, lane);
    const isMet = states.every((state) => state === "success" || state === "skipped");
    if (states.length > 0 ? isMet : previous.endedAt !== null) continue;
    const setting = id === vertex.id ? "depends_on_past" : "wait_for_downstream";
    const message = `It waits for ${id} to succeed in the run before (${setting}).`;
    return { reason: "past", message, run_id: previous.id };
  }
  return undefined;
}

async function statesIn(store: Store, { serial }: RunRecord, id: string, lane: number): Promise<TaskState[]> {
  return (await store.instances.statesIn(serial, id, lane)).filter((state) => state !== "removed");
}
