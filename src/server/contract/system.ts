import { z } from "zod";
import { ROLES } from "../../model/roles.js";
import { Count, listOf, pageOf, paging, Time } from "./common.js";
import type { Routes } from "./route.js";

export const Me = z
  .object({ name: z.string(), role: z.enum(ROLES), version: z.string().describe("dagfleet's.") })
  .meta({ id: "Me" });
export type Me = z.infer<typeof Me>;

export const System = z
  .object({
    role: z.enum(["leader", "standby"]).describe("Of the server that answers."),
    host: z.string(),
    database: z.enum(["sqlite", "postgres"]),
    leader: z.object({ id: z.string(), host: z.string() }).nullable().describe("Null while no server leads."),
  })
  .meta({ id: "System" });
export type System = z.infer<typeof System>;

const live = Count.nullable().describe("Null while no server leads.");

export const Pool = z
  .object({ name: z.string(), slots: Count, used: live, waiting: live })
  .meta({ id: "Pool" });
export type Pool = z.infer<typeof Pool>;

export const RateLimit = z
  .object({
    name: z.string(),
    count: Count,
    period_s: z.number(),
    used: live,
    waiting: live,
    paused_until: Time.nullable().describe("Set while a task has asked to slow down."),
  })
  .meta({ id: "RateLimit" });
export type RateLimit = z.infer<typeof RateLimit>;

export const Worker = z
  .object({
    id: z.string(),
    kind: z.string().describe("`local` for the server's own, and `broker` for a `dagfleet worker`."),
    host: z.string(),
    queues: z.array(z.string()).nullable().describe("Null for the server's own, which runs every queue."),
    draining: z.boolean().describe("It takes no more tasks, and stops when those that it has are done."),
    slots: Count,
    running: live,
  })
  .meta({ id: "Worker" });
export type Worker = z.infer<typeof Worker>;

export const AuditEntry = z
  .object({
    id: Count,
    at: Time,
    actor: z.string().describe("A token's name, or `cli:` and a user's."),
    action: z.string(),
    target: z.string(),
    details: z.record(z.string(), z.unknown()),
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const Change = z
  .object({
    all: z.boolean().describe("Anything may have changed, so the lists say nothing. The first event has it."),
    dags: z.array(z.string()).describe("DAGs that changed, or of which a run started or ended."),
    runs: z.array(z.string()).describe("Runs in which anything happened."),
    trouble: z.string().nullable(),
  })
  .meta({ id: "Change", description: "The data of a `change` event, which says what to read again." });
export type Change = z.infer<typeof Change>;

const viewing = { method: "get", role: "viewer" } as const;
const session = { path: "/session", role: "viewer", changesNothing: true } as const;

export const systemRoutes = {
  getMe: { ...viewing, path: "/me", summary: "Who is calling", response: Me },
  signIn: { ...session, method: "post", summary: "Trade a bearer token for a cookie", response: Me },
  signOut: { ...session, method: "delete", summary: "Drop the cookie", response: z.object({}) },
  getSystem: {
    ...viewing,
    path: "/system",
    summary: "Which server answers, and which leads",
    response: System,
  },
  listPools: { ...viewing, path: "/pools", summary: "List pools", response: listOf(Pool) },
  listRateLimits: {
    ...viewing,
    path: "/rate-limits",
    summary: "List shared rate limits",
    response: listOf(RateLimit),
  },
  listWorkers: { ...viewing, path: "/workers", summary: "List workers", response: listOf(Worker) },
  listAudit: {
    method: "get",
    path: "/audit",
    role: "admin",
    summary: "Who changed what, newest first",
    query: z.strictObject({
      actor: z.string().optional(),
      action: z.string().optional(),
      target: z.string().optional(),
      ...paging(100, 1000),
    }),
    response: pageOf(AuditEntry),
  },
  streamEvents: {
    ...viewing,
    path: "/events",
    summary: "Server-sent `change` events, at most two a second",
    response: Change,
    contentType: "text/event-stream",
  },
  getOpenApi: {
    ...viewing,
    path: "/openapi.json",
    summary: "This document",
    response: z.record(z.string(), z.unknown()),
  },
} as const satisfies Routes;
