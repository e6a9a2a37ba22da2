// The engine's own tests of lanes and limits, on PostgreSQL, with every attempt passing through Redis to one of two workers.
import { vi } from "vitest";
import { postgresBackend } from "../../../src/store/postgres/index.js";
import { sharedServices } from "../../support/cluster.js";
import { ScriptedBroker } from "../../support/scripted-broker.js";
import { ScriptedEngine } from "../../support/scripted-engine.js";

vi.stubEnv("DAGFLEET_SECRET_KEY", "a key for these tests only");
const services = sharedServices();
ScriptedEngine.newBackend = async (home) => postgresBackend(await services.postgres.newDatabase(), home);
ScriptedEngine.startBroker = (store, { parallelism = 32 }) =>
  ScriptedBroker.start(services.redis.url, store, parallelism);

await import("../../engine/lanes.test.js");
await import("../../engine/limits.test.js");
