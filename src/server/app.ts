import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { ServerSettings } from "../project/server-settings.js";
import { MAIL } from "../service/mailbox.js";
import type { Service } from "../service/service.js";
import { Callers } from "./access/callers.js";
import { Guard, noSuchRoute } from "./access/guard.js";
import { sameSiteOnly } from "./access/hosts.js";
import { OpenStreams } from "./access/open-streams.js";
import { ChangeFeed } from "./change-feed.js";
import { ROUTES } from "./contract/index.js";
import { HANDLERS } from "./handlers/index.js";
import { errorResponse } from "./http/errors.js";
import type { HttpEnv, Parts } from "./http/handler.js";
import { mountRoutes } from "./http/mount.js";
import { Metrics } from "./metrics.js";
import { mountUi } from "./ui.js";
import { DagIndex } from "./views/dag-index.js";
import { RunReader } from "./views/run-reader.js";

const SELF = ["'self'"];
const NONE = ["'none'"];

const SECURE_HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    fontSrc: SELF,
    imgSrc: [...SELF, "data:"],
    baseUri: NONE,
    formAction: SELF,
    frameAncestors: NONE,
  },
  referrerPolicy: "same-origin",
  xFrameOptions: "DENY",
  // It would bind every other service on the host too, which is for whoever runs the proxy to decide.
  strictTransportSecurity: false,
});

export interface App {
  readonly hono: Hono<HttpEnv>;
  /** To be called when the store's bell rings: another process, or this one, has changed something. */
  hearBell(news?: string): void;
}

export function createApp(service: Service, address: ServerSettings, adminToken: string): App {
  const callers = new Callers(service.store, adminToken);
  const guard = new Guard(callers);
  const parts: Parts = {
    service,
    dags: new DagIndex(service.catalog),
    runs: new RunReader(service),
    feed: new ChangeFeed(service),
    streams: new OpenStreams(callers),
  };
  const metrics = new Metrics(parts);
  const hono = new Hono<HttpEnv>();
  hono.onError((error, c) => errorResponse(error, c, service));
  hono.notFound((c) => errorResponse(noSuchRoute(c), c, service));
  hono.use(metrics.timeRequests, SECURE_HEADERS, sameSiteOnly(address), guard.check);

  hono.get(guard.declare("get", "/healthz", "anyone"), (c) =>
    service.trouble
      ? c.json({ status: "trouble", role: service.role }, 503)
      : c.json({ status: "ok", role: service.role }),
  );
  hono.get(guard.declare("get", "/metrics", "viewer"), async (c) =>
    c.body(await metrics.registry.metrics(), 200, { "Content-Type": metrics.registry.contentType }),
  );
  mountRoutes(hono, guard, parts, ROUTES, HANDLERS);
  hono.get(guard.declare("get", "/api/*", "viewer"), (c) => c.notFound());
  mountUi(hono, guard, callers, parts.runs);

  const hearBell = (news?: string): void => {
    if (news !== undefined) {
      if (news !== MAIL) parts.feed.hear(news);
      return;
    }
    parts.streams.endRevoked();
    parts.feed.note();
    // The leader keeps its own catalog in step.
    if (!service.leader)
      service.catalog.refresh().catch((err) => service.log.warn({ err }, "The DAGs could not be read."));
  };
  return { hono, hearBell };
}
