import type { Service } from "../../service/service.js";

export interface InstanceName {
  readonly runId: string;
  readonly taskId: string;
  /** Absent for a task outside any lane group. */
  readonly lane?: number;
}

export interface EnginePlace {
  /** Its run is in this server's engine. */
  readonly isLive: boolean;
  /** The limit that holds it back, if it is ready to start. */
  readonly waitsFor?: string;
}

export function placeInEngine({ leader }: Service, { runId, taskId, lane }: InstanceName): EnginePlace {
  const run = leader?.engine.liveRuns.get(runId);
  for (const queue of run?.share.queues.values() ?? []) {
    if (queue.instances.peek()?.node.vertex.id !== taskId) continue;
    if (
      lane === undefined ||
      queue.instances.toArray().some((each) => each.queued && each.record.lane === lane)
    )
      return { isLive: true, waitsFor: leader?.engine.dispatcher.explain(queue) };
  }
  return { isLive: run !== undefined };
}
