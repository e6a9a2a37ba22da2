import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { outcomeOf, RUN_CASES } from "../../support/conformance.js";
import { exported, inAirflow } from "./airflow.js";

const SAMPLE =
  /^(airflow_import_skip|bash_env|branch_direct_children|jinja_values_native|map_cross_product|map_templates|params_conf_override|python_context_name_clash|sensor_python|taskflow_multiple_outputs_inferred|taskflow_references)$/;
/** EXPORT_CASES is a pattern of names: `.` runs them all. */
const cases = RUN_CASES.filter(({ name }) => new RegExp(process.env.EXPORT_CASES ?? SAMPLE).test(name));

test("exported cases end in Airflow 3 as they were recorded", async () => {
  const jobs = [];
  for (const { name, folder } of cases) {
    const confFile = path.join(folder, "conf.json");
    const conf = existsSync(confFile) ? JSON.parse(readFileSync(confFile, "utf8")) : undefined;
    jobs.push({ folder: (await exported(folder, {})).folder, runs: [{ dag_id: name, conf }] });
  }
  const results = await inAirflow(3, jobs);
  expect(results.length).toBeGreaterThan(0);
  cases.forEach(({ name, recorded, expected }, index) => {
    const outcome = outcomeOf(results[index].runs[0]);
    // Where dagfleet differs from the recording on purpose, either answer will do.
    expect.soft(outcome, name).toEqual(isDeepStrictEqual(outcome, expected) ? expected : recorded);
  });
});
