import { existsSync } from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { planLines } from "../../src/cli/output/plan.js";
import { loadProject } from "../../src/project/load-project.js";
import { withStore } from "../../src/project/open-store.js";
import { baselineOf } from "../../src/project/plan/baselines.js";
import { planOf } from "../../src/project/plan/index.js";
import { loadSettings } from "../../src/project/settings.js";
import { Catalog } from "../../src/service/catalog.js";
import { cliProject } from "../support/cli.js";
import { scratchFolder, writeFiles } from "../support/scratch-folder.js";

async function planText(settings, against) {
  const baseline = await baselineOf(settings, against);
  const plan = planOf(baseline.dags, await loadProject(settings));
  return [...baseline.caveats, ...planLines(plan, { paint: (_, text) => text })].join("\n");
}

/** The plan for changing some files of a project. A file that is null goes. */
function planFor(before, changes) {
  const after = Object.entries({ ...before, ...changes }).filter(([, text]) => text !== null);
  return planText(
    loadSettings({ dags: scratchFolder(Object.fromEntries(after)) }, {}),
    scratchFolder(before),
  );
}

const table = (names) =>
  ["name,size", ...names.map((name) => (name.includes(",") ? name : `${name},1`))].join("\n");
const MANY = Array.from({ length: 200 }, (_, index) => `n${index}`);
const fleet = (task) =>
  `f_\${{ row.name }}:\n  for_each: { rows: rows.csv, key: name }\n  tasks:\n    t: { ${task} }`;
const plain = (id) => `${id}: { tasks: { t: { run: echo } } }\n`;

test("a change is told by key, in the author's words, with the old and the new value", async () => {
  const before = `a:
  schedule: "@daily"
  tasks:
    fetch: { call: ./t.ts#fetch, args: { limit: 10 }, retry_delay: 60 }
    old: { run: echo, dependencies: [fetch] }`;
  const after = `a:
  schedule: "0 6 * * *"
  tags: [x]
  tasks:
    fetch: { call: ./t.ts#get, args: { limit: "10" }, retry_delay: 2h, retries: 3 }
    new: { run: echo }`;
  expect(
    await planFor({ "a.yml": before, "b.yml": plain("b") }, { "a.yml": after, "b.yml": plain("c") }),
  ).toBe(`+ c
~ a
    ~ tags: [] → [x]
    ~ schedule: @daily → 0 6 * * *
    ~ task fetch, args.limit: 10 → "10"
    ~ task fetch, retry_delay: 1m → 2h
    + task fetch, retries: 3
    ~ task fetch, call: t.ts#fetch → t.ts#get
    + task new
    - task old
- b

1 added, 1 changed, 1 removed, 0 unchanged.`);
});

test("a change to a whole fleet is told once, and that of a row by itself", async () => {
  const before = {
    "rows.csv": table(MANY),
    "f.yml": fleet('call: t.f, args: { to: "raw.${{ row.name }}" }'),
  };
  const text = await planFor(before, {
    "rows.csv": table(["n0,2", ...MANY.slice(1, -1), "fresh"]),
    "f.yml": fleet('call: t.f, args: { to: "clean.${{ row.name }}" }, retries: 1'),
  });
  expect(text).toBe(`+ f_fresh
~ f_\${{ row.name }}: all 199 DAGs
    ~ task t, args.to: raw.n0 → clean.n0 (in f_n0; it varies by row)
    + task t, retries: 1
~ f_n0
    ~ row.size: "1" → "2"
- f_n199

1 added, 199 changed, 1 removed, 0 unchanged.`);
});

test("a new schedule for a fleet is one change, though each row has its own zone", async () => {
  const template = (hour) =>
    `${fleet("run: echo")}\n  schedule: 0 ${hour} * * *\n  timezone: \${{ row.size }}`;
  const before = { "rows.csv": table(["a,Europe/Oslo", "b,Asia/Tokyo"]), "f.yml": template(6) };
  expect(await planFor(before, { "f.yml": template(7) })).toContain(
    "all 2 DAGs\n    ~ schedule: 0 6 * * * → 0 7 * * *\n\n",
  );
});

test("a change of defaults is told once, and so is a row of lanes", async () => {
  const lanes = "l: { tasks: { t: { run: echo, for_each: { rows: rows.csv, key: name } } } }";
  const before = { "a.yml": plain("a") + plain("b"), "l.yml": lanes, "rows.csv": table(MANY) };
  const text = await planFor(before, {
    "defaults.yml": "max_active_runs: 1",
    "rows.csv": table([...MANY, "fresh"]),
  });
  expect(text).toContain(`~ a, b, l
    ~ max_active_runs: 16 → 1
~ l
    + task t, row fresh: { name: fresh, size: "1" }
`);
});

test("moving rows, or reformatting a file, changes nothing", async () => {
  const before = { "rows.csv": table(["a", "b"]), "f.yml": fleet("run: echo, retries: 1") };
  const after = {
    "rows.csv": table(["b", "a"]),
    "f.yml": null,
    "g.yml": `# note\n${fleet("retries: 1, run: echo")}`,
  };
  expect(await planFor(before, after)).toBe("No changes to 2 DAGs.");
});

test.each([
  ["its file", { "a.yml": "a: [" }, "! a"],
  ["its own keys", { "a.yml": "a: { tasks: { t: { run: echo, retries: many } } }" }, "! a"],
  ["a file that it has moved to", { "a.yml": null, "moved.yml": "a: [" }, "! a"],
  ["its row", { "rows.csv": "name,size\nx,1\ny,1,2" }, "! f_y"],
  ["its table", { "rows.csv": null }, "! f_x, f_y"],
])("a DAG is broken, not removed, by a fault in %s", async (_, change, line) => {
  const text = await planFor(
    { "a.yml": plain("a"), "rows.csv": table(["x", "y"]), "f.yml": fleet("run: echo") },
    change,
  );
  expect(text.split("\n")[0]).toBe(`${line}: has errors, and stays as it was`);
  expect(text).toContain(" 0 removed");
});

test("by default the plan is against what is deployed", async () => {
  const folder = scratchFolder({ "dags/a.yml": plain("a") + plain("b") + plain("retired") });
  const settings = loadSettings({}, {}, folder);
  expect(await planText(settings)).toMatch(/^Nothing is deployed[\s\S]*\n3 added, 0 changed/);
  expect(existsSync(settings.home)).toBe(false);

  const { dags } = await loadProject(settings);
  await withStore(settings, async (store) => {
    const catalog = new Catalog(store);
    await catalog.deploy(
      dags.map(({ dag, version, file }) => ({ dag, version, file: relative(settings.dags, file) })),
      [],
      0,
    );
    await catalog.deploy([], ["retired"], 0);
  });
  writeFiles(folder, { "dags/a.yml": plain("a").replace("echo", "date") });
  expect(await planText(settings)).toBe(
    "~ a\n    ~ task t, run: echo → date\n- b\n\n0 added, 1 changed, 1 removed, 0 unchanged.",
  );
});

test("the command takes another copy of the project, and fails when there are errors", async () => {
  const earlier = scratchFolder({ "dags/a.yml": plain("a") + plain("gone"), "dags/b.yml": plain("b") });
  const project = cliProject({
    "dags/a.yml": plain("a").replace("echo", "date") + plain("new"),
    "dags/b.yml": "b: [",
  });
  const { status, json } = await project.run("plan", "--against", earlier, "--json");
  expect(status).toBe(1);
  expect(json).toMatchObject({
    added: [{ dag_id: "new" }],
    changed: [
      { dag_id: "a", changes: [{ kind: "changed", task: "t", key: "run", before: "echo", after: "date" }] },
    ],
    removed: [{ dag_id: "gone" }],
    broken: [{ dag_id: "b" }],
  });
});
