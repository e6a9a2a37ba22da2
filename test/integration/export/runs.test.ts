import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { cliProject } from "../../support/cli.js";
import { LOGICAL_DATE } from "../../support/conformance.js";
import { exported, inAirflow, inRepo, isCollector } from "./airflow.js";

const CONF = { word: "'; echo ran; '\" $(echo ran) {{ 7 * 7 }}", code: "echo one; echo two" };
const confOf = (id) => (id === "text_row" ? CONF : {});
const DAGS = ["lanes", "typed_lanes", "no_lanes", "inline", "text_row", "old_names", "node"];

/** Only dagfleet adds the file and line to an error. */
const withoutPlaces = (value) => JSON.parse(JSON.stringify(value).replace(/ \(\w+\.ts:\d+\)/g, ""));

/** What ran in a lane is known by the lane's key. Airflow stores a branch's choice there, and dagfleet does not. */
function endings({ state, tasks }, dag) {
  const inLanes = new Set(dag.tasks.flatMap(({ id, inLanes }) => (inLanes ? id : [])));
  const ran = tasks.filter(
    (task) =>
      !isCollector(task.task_id) &&
      !(inLanes.has(task.task_id) && (task.tries === 0 || task.state === "skipped")),
  );
  const rows = ran.map((task) => [
    `${task.task_id}[${inLanes.has(task.task_id) ? task.key : task.map_index}]`,
    [task.state, /choose|gate/.test(task.task_id) ? null : withoutPlaces(task.return_value ?? null)],
  ]);
  return { state, ...Object.fromEntries(rows) };
}

describe.for([3, 2])("in Airflow %i", (major) => {
  test("lanes, TypeScript and outside values end as they do in dagfleet", async () => {
    const local = cliProject();
    const env = {
      AIRFLOW_VAR_GREETING: "Hello",
      GREETING: "Hi",
      AIRFLOW_CONN_LOCAL: JSON.stringify({ conn_type: "sqlite", host: local.path("local.db") }),
    };
    cpSync(inRepo("test/fixtures/export/runs"), local.path("dags"), { recursive: true });
    const { folder, dags } = await exported(local.path("dags"), { airflow: major });
    const runs = DAGS.map((dag_id) => ({ dag_id, conf: confOf(dag_id) }));
    const undated = major === 3 ? [{ dag_id: "old_names", has_date: false }] : [];
    const [there] = await inAirflow(major, [{ folder, runs: [...runs, ...undated] }], env);
    expect(there.errors).toEqual({});

    const here = {};
    for (const [index, id] of DAGS.entries()) {
      const dag = dags.find((one) => one.id === id);
      const { json } = await local
        .withEnv(env)
        .run("run", id, "--json", "--logical-date", LOGICAL_DATE, "--conf", JSON.stringify(confOf(id)));
      here[id] = endings(json, dag);
      expect.soft(endings(there.runs[index], dag), id).toEqual(here[id]);
    }
    expect(here.lanes).toMatchObject({
      state: "failed",
      "ticker.download[BAD]": ["failed", null],
      "count[-1]": ["success", 3],
    });
    expect(here.text_row).toMatchObject({
      "surroundings[-1]": ["success", expect.arrayContaining(["row"])],
      "from_record[-1]": ["success", [{ colour: "red" }]],
      "labelled[0]": ["success", 1],
      "keyed[-1]": ["success", "set"],
      "keyed_in_env[-1]": ["success", "set"],
      "unset[-1]": ["success", "a b"],
    });
    expect(here.node).toMatchObject({ "hang[-1]": ["failed", null], "crash[-1]": ["failed", null] });
    expect(here.text_row["bare[-1]"][1]).toContain("$(echo ran)");
    if (major === 3) expect(there.runs.at(-1).state).toBe("success");
  });
});
