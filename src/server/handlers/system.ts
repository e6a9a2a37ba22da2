import { createRequire } from "node:module";
import { hostname } from "node:os";
import { z } from "zod";
import { isoTime } from "../../model/time.js";
import { UserError } from "../../model/user-error.js";
import type { Caller } from "../access/callers.js";
import { bearerToken, endSession, startSession } from "../access/session.js";
import type { Me, systemRoutes } from "../contract/system.js";
import type { Handlers } from "../http/handler.js";
import { pageFrom, readCursor } from "../http/paging.js";
import { streamed } from "../http/streaming.js";
import { leadersView } from "../leader-views.js";

const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };

let openApi: Record<string, unknown> | undefined;

export const systemHandlers: Handlers<typeof systemRoutes> = {
  getMe: ({ caller }) => meJson(caller),

  signIn({ caller, http }) {
    const token = bearerToken(http);
    if (token === undefined) throw new UserError("give the token to sign in with as Authorization: Bearer");
    startSession(http, token);
    return meJson(caller);
  },

  signOut({ http }) {
    endSession(http);
    return {};
  },

  async getSystem(_, { service: { role, store, control } }) {
    const leader = await control.server();
    return {
      role,
      host: hostname(),
      database: store.isShared ? "postgres" : "sqlite",
      leader: leader ? { id: leader.engineId, host: leader.host } : null,
    };
  },

  listPools: async (_, { service }) => ({ items: await leadersView(service, "pools", null) }),
  listRateLimits: async (_, { service }) => ({ items: await leadersView(service, "rateLimits", null) }),
  listWorkers: async (_, { service }) => ({ items: await leadersView(service, "workers", null) }),

  async listAudit({ query }, { service }) {
    const found = await service.store.audit.list(query, query.limit + 1, readCursor(query.cursor, z.int()));
    const entries = found.map(({ serial, at, ...entry }) => ({ id: serial, at: isoTime(at), ...entry }));
    return pageFrom(entries, query.limit, ({ id }) => id);
  },

  streamEvents: ({ http }, parts) =>
    streamed(http, parts, { "Content-Type": "text/event-stream" }, async function* (signal) {
      for await (const change of parts.feed.changes(signal))
        yield change ? `event: change\ndata: ${JSON.stringify(change)}\n\n` : ":\n\n";
    }),

  async getOpenApi() {
    openApi ??= (await import("../openapi.js")).openApiDocument(version);
    return openApi;
  },
};

function meJson({ name, role }: Caller): Me {
  return { name, role, version };
}
