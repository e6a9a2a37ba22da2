import { UserError } from "../model/user-error.js";
import type { Store } from "../store/store.js";
import type { Control } from "./control.js";
import type { LiveConfig } from "./live-config/index.js";
import { exchange, keepAnswering } from "./mailbox.js";
import { describeTable, type EditRequest, editRow, type RowsWanted } from "./row-editing/index.js";

/** What only the server that has the files can answer. Both the question and the answer are JSON. */
const HANDLERS = {
  reload: (live: LiveConfig, _: null) => live.catchUp().then(() => null),
  describeTable: (live: LiveConfig, ask: RowsWanted & { fleet: string }) =>
    describeTable(live, ask.fleet, ask),
  planRowEdit: (live: LiveConfig, ask: EditRequest) => editRow(live, ask, true),
  editRow: (live: LiveConfig, ask: EditRequest) => editRow(live, ask, false),
};

type Handlers = typeof HANDLERS;
type Answer<Kind extends keyof Handlers> = Awaited<ReturnType<Handlers[Kind]>>;

export interface Asker {
  readonly store: Store;
  readonly control: Control;
  /** Set in the leading server itself. */
  readonly config?: LiveConfig;
}

const RECIPIENT = "config";

export class NoServer extends UserError {}

/** Asks the leading server, from any process. Throws `NoServer` when none is up. */
export async function askConfig<Kind extends keyof Handlers>(
  { store, control, config }: Asker,
  kind: Kind,
  ask: Parameters<Handlers[Kind]>[1],
): Promise<Answer<Kind>> {
  if (config) return (await HANDLERS[kind](config, ask as never)) as Answer<Kind>;
  const server = await control.server();
  const answer = server && (await exchange(store, server.engineId, RECIPIENT, { kind, ask }));
  if (answer === undefined) throw new NoServer("No server is watching the DAG folder.");
  return answer as Answer<Kind>;
}

/** Answers other processes until the returned function is called. */
export function answerConfigRequests(live: LiveConfig): Promise<() => void> {
  const { store, log } = live.parts;
  return keepAnswering(
    store,
    RECIPIENT,
    ({ kind, ask }) => HANDLERS[kind as keyof Handlers](live, ask as never),
    (err) => live.isStopped || log.error({ err }, "A request about the config could not be answered."),
  );
}
