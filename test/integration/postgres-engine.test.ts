// The engine's own tests, on PostgreSQL.
import { afterAll, describe, vi } from "vitest";
import { postgresBackend } from "../../src/store/postgres/index.js";
import { ScriptedEngine } from "../support/scripted-engine.js";
import { startPostgres } from "../support/services.js";

const postgres = await startPostgres();
afterAll(() => postgres.stop());
vi.stubEnv("DAGFLEET_SECRET_KEY", "a key for tests");

const database = await postgres.newDatabase();
let schemas = 0;
ScriptedEngine.newBackend = async (home) => {
  const schema = `test_${++schemas}`;
  await postgres.query(`create schema ${schema}`, [], database);
  return postgresBackend(`${database}?options=-c%20search_path%3D${schema}`, home);
};

describe("runs", () => import("../engine/runs.test.js"));
describe("lanes", () => import("../engine/lanes.test.js"));
describe("running again", () => import("../engine/running-again.test.js"));
describe("past runs", () => import("../engine/past-runs.test.js"));
describe("limits", () => import("../engine/limits.test.js"));
