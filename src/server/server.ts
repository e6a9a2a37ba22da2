import { createServer, type Server as HttpServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { ServerSettings } from "../project/server-settings.js";
import type { Settings } from "../project/settings.js";
import { engineOptions } from "../project/with-engine.js";
import type { Log } from "../service/log.js";
import { Service } from "../service/service.js";
import type { Store } from "../store/store.js";
import { listen } from "./listen.js";

export interface ServerParts {
  readonly settings: Settings;
  readonly address: ServerSettings;
  readonly store: Store;
  readonly log: Log;
  readonly adminToken: string;
}

/** The service, with HTTP in front of it. */
export class Server {
  private constructor(
    readonly url: string,
    private readonly http: HttpServer,
    private readonly service: Service,
  ) {}

  static async start({ settings, address, store, log }: ServerParts): Promise<Server> {
    // The port is taken first, so that no task starts in a server that cannot be reached.
    const http = createServer((_, response) => response.writeHead(503, { "retry-after": "1" }).end());
    const url = await listen(http, address);
    try {
      const service = await Service.start(settings, engineOptions(settings, store), log);
      const app = new Hono().get("/healthz", (c) =>
        service.trouble ? c.json({ status: "trouble" }, 503) : c.json({ status: "ok" }),
      );
      http.removeAllListeners("request").on("request", getRequestListener(app.fetch));
      log.info({ url, dags: settings.dags, home: settings.home }, "Started.");
      return new Server(url, http, service);
    } catch (error) {
      close(http);
      throw error;
    }
  }

  /** The API answers until the last task has ended. */
  drain(): Promise<void> {
    return this.service.drain();
  }

  async stop(): Promise<void> {
    close(this.http);
    await this.service.stop();
  }
}

function close(http: HttpServer): void {
  http.close().closeAllConnections();
}
