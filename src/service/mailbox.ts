import type { Cleared, Selection } from "../engine/clearing.js";
import type { Engine } from "../engine/engine.js";
import { isAlive } from "../engine/stored-runs.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { Store } from "../store/store.js";

/** What any process may ask of a living engine. The database carries both request and reply. */
export interface Requests {
  clear: { ask: { runId: string; selection: Selection }; answer: Cleared };
  cancel: { ask: { runIds: readonly string[]; reason: string }; answer: string[] };
}

type Request = { kind: string; ask: unknown };
type Reply = { answer: unknown } | { error: string };
type Handlers = {
  [Kind in keyof Requests]: (ask: Requests[Kind]["ask"]) => Promise<Requests[Kind]["answer"]>;
};

const CHECK_ALIVE_EVERY_MS = 1000;

/** The news of a ring for a request or a reply, which changes nothing that people see. */
export const MAIL = "mail";

export function mayBringMail(news: string | undefined): boolean {
  return news === undefined || news === MAIL;
}

/** Answers all that waits for this engine. */
export async function answerMail(store: Store, engine: Engine): Promise<void> {
  const handlers: Handlers = {
    clear: ({ runId, selection }) => engine.clear(runId, selection),
    cancel: ({ runIds, reason }) => engine.cancel(runIds, reason),
  };
  await answerEach(store, engine.id, ({ kind, ask }) => handlers[kind as keyof Requests](ask as never));
}

/** Answers what waits for `recipient` and what comes later, until the returned function is called. */
export async function keepAnswering(
  store: Store,
  recipient: string,
  handle: (request: Request) => Promise<unknown>,
  onFault: (error: unknown) => void,
): Promise<() => void> {
  let last = Promise.resolve();
  let isQueued = false;
  const hear = (news?: string): void => {
    if (isQueued || !mayBringMail(news)) return;
    isQueued = true;
    last = last
      .then(() => {
        isQueued = false;
        return answerEach(store, recipient, handle);
      })
      .catch(onFault);
  };
  const stop = await store.bell.listen(hear);
  hear();
  return stop;
}

async function answerEach(
  store: Store,
  recipient: string,
  handle: (request: Request) => Promise<unknown>,
): Promise<void> {
  for (const { serial, request } of await store.messages.unanswered(recipient)) {
    const reply: Reply = await handle(request as Request).then(
      (answer) => ({ answer }),
      (error) => ({ error: messageOf(error) }),
    );
    await store.messages.answer(serial, reply);
    await store.bell.ring(MAIL);
  }
}

/** Undefined if the engine died without answering. */
export async function askEngine<Kind extends keyof Requests>(
  store: Store,
  engineId: string,
  kind: Kind,
  ask: Requests[Kind]["ask"],
): Promise<Requests[Kind]["answer"] | undefined> {
  return (await exchange(store, engineId, engineId, { kind, ask })) as Requests[Kind]["answer"] | undefined;
}

/** `recipient` lives in the process of the engine, and so dies with it. */
export async function exchange(
  store: Store,
  engineId: string,
  recipient: string,
  request: Request,
): Promise<unknown> {
  let wake = (): void => {};
  const stopListening = await store.bell.listen((news) => mayBringMail(news) && wake());
  const timer = setInterval(() => wake(), CHECK_ALIVE_EVERY_MS);
  let serial: number | undefined;
  try {
    serial = await store.messages.send(recipient, request);
    await store.bell.ring(MAIL);
    for (;;) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      // Looked at first, so that a reply written just before the engine's end is still seen.
      const alive = await isAlive(store, engineId);
      const reply = (await store.messages.replyTo(serial)) as Reply | undefined;
      if (reply && "error" in reply) throw new UserError(reply.error);
      if (reply || !alive) return reply?.answer;
      await woken;
    }
  } finally {
    stopListening();
    clearInterval(timer);
    if (serial !== undefined) await store.messages.delete(serial);
  }
}
