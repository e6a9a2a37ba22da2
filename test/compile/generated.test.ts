import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { load, YAML11_SCHEMA } from "js-yaml";
import { expect, test } from "vitest";
import { withReferenceTables } from "../../src/compile/keys/reference.js";
import { configSchema } from "../../src/compile/keys/schema.js";

const ROOT = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(ROOT, path), "utf8");

const validator = new Validator(configSchema(), "7");
const faultsOf = (data) =>
  validator.validate(JSON.parse(JSON.stringify(data))).errors.map(({ error }) => error);

test("the schema and the docs are as `npm run generate` writes them", () => {
  expect(JSON.parse(read("schema/dagfleet.schema.json"))).toEqual(configSchema());
  for (const page of ["docs/yaml.md", "docs/from-airflow.md"])
    expect(read(page)).toBe(withReferenceTables(read(page)));
});

test("the schema accepts the recorded cases", () => {
  const runs = "test/conformance/corpus/runs";
  const files = readdirSync(join(ROOT, runs), { recursive: true }).filter((file) => file.endsWith(".yml"));
  expect(files.length).toBeGreaterThan(60);
  for (const file of files) {
    const data = load(read(join(runs, file)), { schema: YAML11_SCHEMA });
    expect([file, faultsOf(file.endsWith("defaults.yml") ? { default: data } : data)]).toEqual([file, []]);
  }
});

test.each([
  { shedule: "@daily" },
  { catchup: "maybe" },
  { tasks: { t: { run: "x", retrys: 1 } } },
  { tasks: { t: { run: "x", trigger_rule: "all_dnoe" } } },
  { tasks: [{ run: "x" }] },
  { for_each: { rows: [1], max_active: 1 } },
])("the schema refuses %j", (dag) => {
  expect(faultsOf({ dag })).not.toEqual([]);
});
