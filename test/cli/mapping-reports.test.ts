// What users of Airflow have reported about mapping, each with its right result.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";

function report(name, files = {}) {
  const project = cliProject(files);
  const folder = fileURLToPath(new URL(`../fixtures/reports/map-${name}`, import.meta.url));
  return {
    ...project,
    folder,
    json: async (...args) => (await project.run(...args, "--dags", folder, "--json")).json,
  };
}

const of = (run, id, field) => run.tasks.filter(({ task_id }) => task_id === id).map((task) => task[field]);

test("a reduce over results that are all None gets an empty list", async () => {
  const run = await report("all-results-none").json("run", "nothing_kept");
  expect([run.state, of(run, "count", "return_value")]).toEqual(["success", [0]]);
});

test("an empty list skips a chain of mapped tasks", async () => {
  const run = await report("empty-chain").json("run", "quiet_day");
  expect([run.state, ...run.tasks.map(({ state }) => state)]).toEqual([
    "success",
    "success",
    "skipped",
    "skipped",
  ]);
});

test("items have their labels though they never run", async () => {
  const run = await report("label-before-run").json("run", "labelled");
  expect(of(run, "load", "key")).toEqual(["users", "orders"]);
  expect(of(run, "load", "state")).toEqual(["upstream_failed", "upstream_failed"]);
});

test("expand keeps Airflow's outcome when an item fails, and the summary names the item", async () => {
  const { run, folder } = report("one-item-fails");
  const { stdout } = await run("run", "chain*", "--dags", folder);
  expect(stdout).toMatch(/chain {2}failed.*\n +failed fetch \[#1\]: ValueError: this item cannot be fetched/);
  expect(stdout).toMatch(/chain_all_done {2}success.*\n +failed fetch \[#1\]/);
});

test("in lanes only the failed item is blocked, and only it runs again", async () => {
  const steps = `${report("one-item-fails").folder}/steps.py`;
  const { run } = cliProject({
    "dags/chain.yml": `
chain:
  task_groups:
    item: { for_each: { rows: [a, bad, c] } }
  tasks:
    fetch: { task_group_name: item, call: "${steps}#fetch", args: { name: "\${{ row }}" } }
    store: { task_group_name: item, call: "${steps}#store", args: { row: +fetch } }
`,
  });
  expect((await run("run", "chain")).stdout).toContain("1 of 3 lanes failed");
  const { json } = await run("retry", "chain", "--json");
  expect(of(json, "item.fetch", "tries")).toEqual([1, 2, 1]);
  expect(json.tasks.filter(({ task_id }) => task_id === "item.store")).toMatchObject([
    { key: "a", map_index: 0, tries: 1, return_value: "stored A" },
    { key: "bad", map_index: 1, state: "upstream_failed" },
    { key: "c", map_index: 2, tries: 1, return_value: "stored C" },
  ]);
});

test("a map goes past 1,024 items, and a cap that is set names itself", async () => {
  const run = await report("over-length-limit").json("run", "wide");
  expect(of(run, "handle", "return_value")).toEqual([...Array(1025).keys()]);
  const capped = await report("over-length-limit", {
    "dagfleet.config.yml": "limits: { run_tasks: 1000 }",
  }).json("run", "wide");
  expect(of(capped, "handle", "error")[0]).toMatch(
    /1,025 items.*limit of 1,000 \(setting limits\.run_tasks\)/,
  );
});

test("expand crosses its lists, and expand_kwargs pairs them", async () => {
  const runs = await report("paired-arguments").json("run", "*");
  expect(runs.map((run) => of(run, "copy", "return_value"))).toEqual([
    ["a->x", "a->y", "b->x", "b->y"],
    ["a->x", "b->y"],
  ]);
});

test("a mapped task's results are a list, even of one", async () => {
  const runs = await report("single-item-shape").json("run", "*");
  expect(runs.flatMap((run) => of(run, "gather", "return_value"))).toEqual([8, 18]);
});

test("expand on a group makes lanes, and clearing one touches no other", async () => {
  const { json } = report("task-group");
  expect((await json("run", "per_file")).state).toBe("success");
  const run = await json("clear", "per_file", "--task", "first", "--index", "1", "--downstream");
  expect([of(run, "lane.first", "tries"), of(run, "lane.second", "tries")]).toEqual([
    [1, 2],
    [1, 2],
  ]);
});
