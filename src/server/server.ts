import { createServer, type Server as HttpServer, type RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { LiveRun } from "../engine/live-run.js";
import { UserError } from "../model/user-error.js";
import { checkKey } from "../project/broker.js";
import type { ServerSettings } from "../project/server-settings.js";
import type { Settings } from "../project/settings.js";
import { engineOptions } from "../project/with-engine.js";
import type { Log } from "../service/log.js";
import { Service } from "../service/service.js";
import type { Store } from "../store/store.js";
import { isLoopback } from "./access/hosts.js";
import { lendToken } from "./access/lent-token.js";
import { createApp } from "./app.js";
import type { ErrorBody } from "./contract/common.js";
import { answerStandbys } from "./leader-views.js";
import { listen } from "./listen.js";

export interface ServerParts {
  readonly settings: Settings;
  readonly address: ServerSettings;
  readonly store: Store;
  readonly log: Log;
  readonly admin: { readonly token: string; readonly isGenerated: boolean };
}

const STARTING: ErrorBody = { error: { code: "unavailable", message: "dagfleet is starting" } };
const SHORTEST_EXPOSED_TOKEN = 16;

/** The service, with HTTP in front of it. */
export class Server {
  private constructor(
    readonly url: string,
    private readonly http: HttpServer,
    private readonly service: Service,
    private readonly stopping: AbortController,
  ) {}

  static async start({ settings, address, store, log, admin }: ServerParts): Promise<Server> {
    if (!isLoopback(address.host) && admin.token.length < SHORTEST_EXPOSED_TOKEN) {
      const advice = `give it at least ${SHORTEST_EXPOSED_TOKEN} random characters`;
      throw new UserError(
        `DAGFLEET_TOKEN is too easy to guess for a server that others can reach: ${advice}`,
      );
    }
    let answer: RequestListener = (_, response) => {
      response.writeHead(503, { "Content-Type": "application/json", "Retry-After": "1" });
      response.end(JSON.stringify(STARTING));
    };
    const http = createServer((request, response) => {
      response.setHeader("Cache-Control", "no-store");
      answer(request, response);
    });
    // The port is taken first, so that no task starts in a server that cannot be reached.
    const url = await listen(http, address);
    const stopping = new AbortController();
    let service: Service | undefined;
    try {
      if (settings.broker) await checkKey(store);
      const options = engineOptions(settings, store, (message) => log.warn({}, message));
      service = await Service.start(settings, options, log, address);
      service.onLeader(({ engine }) => engine.observe((run) => run.hasEnded && logEnd(log, run)));
      const { hono, hearBell } = createApp(service, address, admin.token);
      answerStandbys(service);
      if (admin.isGenerated) await lendToken(store, admin.token, stopping.signal);
      stopping.signal.addEventListener("abort", await store.bell.listen(hearBell));
      // The leader may have deployed since the catalog was read.
      if (!service.leader) hearBell();
      answer = getRequestListener(hono.fetch);
      log.info(
        { url, dags: settings.dags, home: settings.home, database: store.location, role: service.role },
        "Started.",
      );
      return new Server(url, http, service, stopping);
    } catch (error) {
      stopping.abort();
      close(http);
      await service?.stop();
      throw error;
    }
  }

  /** The API answers until the last task has ended. */
  drain(): Promise<void> {
    return this.service.drain();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    close(this.http);
    await this.service.stop();
  }
}

function close(http: HttpServer): void {
  http.close().closeAllConnections();
}

function logEnd(log: Log, { record, machine }: LiveRun): void {
  const { id, dagId, type, state, startedAt, endedAt, error } = record;
  const failure = state === "failed" ? machine?.firstFailure : undefined;
  const fields = {
    dag_id: dagId,
    run_id: id,
    type,
    state,
    duration_ms: startedAt === null || endedAt === null ? undefined : endedAt - startedAt,
    task_id: failure?.taskId,
    error: error ?? failure?.error ?? undefined,
  };
  if (state === "failed") log.warn(fields, "A run failed.");
  else log.info(fields, "A run succeeded.");
}
