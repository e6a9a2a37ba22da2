import type { Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { pastLimit } from "../../model/limits.js";
import { UserError } from "../../model/user-error.js";
import type { Service } from "../../service/service.js";
import type { AuditEvent } from "../../store/audit.js";
import type { Guard } from "../access/guard.js";
import { API_ROOT } from "../contract/index.js";
import type { Route, Routes } from "../contract/route.js";
import { ApiError } from "./errors.js";
import { jsonText } from "./exact-json.js";
import type { Audited, Handlers, HttpEnv, Parts } from "./handler.js";
import { readInput } from "./input.js";

type AnyHandler = (call: unknown, parts: Parts) => unknown;

/** Serves each route behind its role. Input is checked before its handler, and a change is audited after it. */
export function mountRoutes<Of extends Routes>(
  app: Hono<HttpEnv>,
  guard: Guard,
  parts: Parts,
  routes: Of,
  handlers: Handlers<Of>,
): void {
  const { limits } = parts.service.settings;
  const limit = bodyLimit({
    maxSize: limits.request_bytes,
    onError() {
      throw new ApiError(
        "too_large",
        pastLimit("the request's body has too many bytes", "request_bytes", limits),
      );
    },
  });
  for (const [name, route] of Object.entries(routes)) {
    const path = guard.declare(route.method, API_ROOT + route.path.replace(/\{(\w+)\}/g, ":$1"), route.role);
    if (route.method !== "get") app.on(route.method, path, limit);
    app.on(route.method, path, (c) => answer(c, route, handlers[name] as AnyHandler, parts));
  }
}

async function answer(
  c: Context<HttpEnv>,
  route: Route,
  handler: AnyHandler,
  parts: Parts,
): Promise<Response> {
  const { service } = parts;
  const writes = route.method !== "get" && !route.changesNothing;
  if (writes && service.trouble) throw new ApiError("unavailable", service.trouble);
  const call = { ...(await readInput(c, route)), caller: c.get("caller"), http: c };
  const result = await (writes ? audited(service, c, () => handler(call, parts)) : handler(call, parts));
  if (result instanceof Response) return result;
  return c.body(jsonText(result), route.status ?? 200, { "Content-Type": "application/json" });
}

async function audited(service: Service, c: Context<HttpEnv>, change: () => unknown): Promise<unknown> {
  const record = (event: Omit<AuditEvent, "at" | "actor">): Promise<void> =>
    recordChange(service, { ...event, actor: c.get("caller").name, at: service.clock.now() });
  try {
    const { answer, audit } = (await change()) as Audited<unknown>;
    if (audit) await record(audit);
    return answer;
  } catch (error) {
    // A change in bulk goes in several commits, so a fault may come after some of them.
    if (!(error instanceof UserError)) await record({ action: "interrupted", target: c.req.path });
    throw error;
  }
}

/** The change has been made, so the caller is told so even if only the server's log can say who made it. */
async function recordChange({ store, log }: Service, event: AuditEvent): Promise<void> {
  const { actor, action, target, details } = event;
  log.info({ actor, action, target, details }, "A change was made.");
  await store.audit.record(event).catch((err) => log.error({ err }, "The audit log could not be written."));
}
