import { hostname } from "node:os";
import type { Queue } from "../../core/dispatch/dispatcher.js";
import type { Gate } from "../../core/dispatch/gates.js";
import { isoTime } from "../../model/time.js";
import type { Service } from "../../service/service.js";
import type * as api from "../contract/index.js";

// Limits come from the settings. Only the server that leads knows how much of each is in use.

export function poolsOf({ settings, leader }: Service): api.Pool[] {
  return [...settings.pools].map(([name, slots]) => ({
    name,
    slots,
    ...useOf(leader?.engine.dispatcher.gates.pools.get(name)),
  }));
}

export function rateLimitsOf({ settings, leader, clock }: Service): api.RateLimit[] {
  const now = clock.now();
  return [...settings.rateLimits].map(([name, { count, periodMs }]) => {
    const gate = leader?.engine.dispatcher.gates.rateLimits.get(name);
    const pausedUntil = gate && gate.pausedUntil > now ? gate.pausedUntil : null;
    const use = { ...useOf(gate), used: gate?.usedAt(now) ?? null };
    return { name, count, period_s: periodMs / 1000, ...use, paused_until: isoTime(pausedUntil) };
  });
}

export async function workersOf({ settings, leader, store }: Service): Promise<api.Worker[]> {
  if (settings.broker) {
    const { workers = [] } = (await store.notes.get("workers")) ?? {};
    return workers.map(({ isDraining, queues, ...worker }) => ({
      ...worker,
      kind: "broker",
      queues: [...queues],
      draining: isDraining,
    }));
  }
  if (!leader) return [];
  const running = runningTasks({ leader });
  return [
    {
      id: leader.engine.id,
      kind: "local",
      host: hostname(),
      queues: null,
      draining: false,
      slots: settings.parallelism,
      running,
    },
  ];
}

export function runningTasks({ leader }: Pick<Service, "leader">): number {
  let running = 0;
  for (const { flights } of leader?.engine.liveRuns.values() ?? []) running += flights.size;
  return running;
}

function useOf(gate: Gate<Queue> | undefined): Pick<api.Pool, "used" | "waiting"> {
  if (!gate) return { used: null, waiting: null };
  const queues = [...gate.line.toArray(), ...(gate.called ? [gate.called] : [])];
  return { used: gate.used, waiting: queues.reduce((sum, { instances }) => sum + instances.size, 0) };
}
