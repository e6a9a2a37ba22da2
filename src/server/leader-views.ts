import { exchange, keepAnswering } from "../service/mailbox.js";
import type { Service } from "../service/service.js";
import { poolsOf, rateLimitsOf, workersOf } from "./views/capacity.js";
import { placeInEngine } from "./views/engine-place.js";

/** What only the leader has in memory. Both the question and the answer are JSON. */
const VIEWS = {
  pools: (service: Service, _: null) => poolsOf(service),
  rateLimits: (service: Service, _: null) => rateLimitsOf(service),
  workers: (service: Service, _: null) => workersOf(service),
  placeInEngine,
};

type Views = typeof VIEWS;
type View<Kind extends keyof Views> = Awaited<ReturnType<Views[Kind]>>;

const recipientFor = (engineId: string): string => `${engineId} views`;

/** A standby asks the leader. While there is none, it gives what it can tell by itself. */
export async function leadersView<Kind extends keyof Views>(
  service: Service,
  kind: Kind,
  ask: Parameters<Views[Kind]>[1],
): Promise<View<Kind>> {
  const { store, control, leader } = service;
  const other = leader || !store.isShared ? undefined : await control.server();
  const answer =
    other && (await exchange(store, other.engineId, recipientFor(other.engineId), { kind, ask }));
  return (answer ?? (await VIEWS[kind](service, ask as never))) as View<Kind>;
}

export function answerStandbys(service: Service): void {
  if (!service.store.isShared) return;
  const warn = (err: unknown): void => service.log.warn({ err }, "A standby could not be answered.");
  service.onLeader(({ engine }) => {
    keepAnswering(
      engine.store,
      recipientFor(engine.id),
      async ({ kind, ask }) => VIEWS[kind as keyof Views](service, ask as never),
      warn,
    ).then((stop) => engine.failure.catch(stop), warn);
  });
}
