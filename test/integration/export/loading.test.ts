import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runsFrom } from "../../../src/core/timetable/index.js";
import { OPERATORS } from "../../../src/operators/index.js";
import { RUN_CASES } from "../../support/conformance.js";
import { scratchFolder } from "../../support/scratch-folder.js";
import { exported, inAirflow, inRepo, isCollector } from "./airflow.js";

const SCHEDULES = JSON.parse(readFileSync(inRepo("test/conformance/corpus/schedules.json"), "utf8"));
const DIFFERS = JSON.parse(readFileSync(inRepo("test/conformance/corpus/differs.json"), "utf8")).schedules;
const PROJECTS = [
  ...RUN_CASES.map(({ folder }) => folder),
  ...readdirSync(inRepo("examples"), { withFileTypes: true }).flatMap((one) =>
    one.isDirectory() ? inRepo(`examples/${one.name}/dags`) : [],
  ),
  inRepo("starter/dags"),
  inRepo("test/fixtures/export/everything"),
  inRepo("test/fixtures/export/runs"),
];
const DROP = ["rate-limits", "arguments", "timetables"];

/** Each task's upstream tasks, where a lane group stands for its last tasks, and its first ones follow what it does. */
function graphOf({ tasks, laneGroups }, major) {
  const lanes = new Map(laneGroups.map((group) => [group.id, group]));
  const lastOf = (id) => {
    if (!lanes.has(id)) return [id];
    return tasks
      .filter((task) => task.inLanes === id && !tasks.some(({ upstream }) => upstream.includes(task.id)))
      .map((task) => task.id);
  };
  return Object.fromEntries(
    tasks.map(({ id, upstream, inLanes, triggerRule, retries = 0, expansion, exponentialBackoff }) => {
      const isFirst = inLanes && upstream.length === 0;
      const rule = major === 2 ? triggerRule.replace("all_done_min_one_success", "all_done") : triggerRule;
      const before = (isFirst ? lanes.get(inLanes).upstream : upstream).flatMap(lastOf).sort();
      const backoff = exponentialBackoff ? 2 : 0;
      return [
        id,
        {
          upstream: before,
          trigger_rule: isFirst ? "all_success" : rule,
          retries,
          backoff,
          mapped: Boolean(expansion),
          in_lanes: Boolean(inLanes),
        },
      ];
    }),
  );
}

function withoutCollectors({ tasks }) {
  const through = (id) =>
    isCollector(id)
      ? tasks[id].upstream
          .filter((one) => !(id.endsWith("__lanes") && one.endsWith("__rows")))
          .flatMap(through)
      : [id];
  const own = Object.entries(tasks).filter(([id]) => !isCollector(id));
  return Object.fromEntries(
    own.map(([id, { template_fields: _, ...task }]) => [
      id,
      { ...task, upstream: task.upstream.flatMap(through).sort() },
    ]),
  );
}

function scheduleProject() {
  const entries = SCHEDULES.filter(({ name }) => name !== "february_30").map(
    ({ name, kind, runs: _, note: __, schedule, ...dates }) => [
      name,
      {
        [kind === "trigger" ? "schedule" : "schedule_interval"]: schedule,
        ...dates,
        catchup: true,
        tasks: { noop: { operator: "empty" } },
      },
    ],
  );
  return scratchFolder({ "schedules.yml": JSON.stringify(Object.fromEntries(entries), null, 1) });
}

describe.for([3, 2])("Airflow %i", (major) => {
  test("loads every conformance case and example, with its graph and its schedule", async () => {
    const projects = [];
    for (const dags of PROJECTS) projects.push(await exported(dags, { airflow: major, drop: DROP }));
    const schedules = await exported(scheduleProject(), { airflow: major });
    const jobs = [
      ...projects.map(({ folder }) => ({ folder, times: 3 })),
      { folder: schedules.folder, times: 6 },
    ];
    const loaded = await inAirflow(major, jobs);

    projects.forEach(({ dags }, index) => {
      const there = loaded[index];
      expect.soft(there.errors, PROJECTS[index]).toEqual({});
      expect.soft(there.files.filter((file) => !file.startsWith("dag_"))).toEqual([]);
      expect.soft(Object.keys(there.dags).sort()).toEqual(dags.map(({ id }) => id).sort());
      for (const dag of dags.filter(({ id }) => there.dags[id])) {
        const { times, addresses } = there.dags[dag.id];
        expect.soft(withoutCollectors(there.dags[dag.id]), dag.id).toEqual(graphOf(dag, major));
        expect.soft(addresses, `${dag.id} is serialized anew at each parse`).toEqual([]);
        if (dag.id === "several_crons" && major === 2) continue;
        // The first is due about now, and the others follow from it.
        const from = times[0] ? Date.parse(times[0].run_after) : Date.now();
        const ours = [];
        for (const run of runsFrom(dag, from, Date.now()))
          if (ours.push([run.logicalDate, run.runAfter]) === 3) break;
        expect
          .soft(
            times.map((run) => [Date.parse(run.logical_date), Date.parse(run.run_after)]),
            dag.id,
          )
          .toEqual(ours);
      }
    });

    expect.soft(loaded.at(-1).errors).toEqual({});
    for (const { name, runs } of SCHEDULES.filter(({ name }) => !(name in DIFFERS)))
      expect.soft(loaded.at(-1).dags[name]?.times, name).toEqual(runs);
    // One of them never fires, and does not compile.
    expect
      .soft(schedules.warnings.filter((one) => one.includes("clocks change")).length)
      .toBeGreaterThanOrEqual(Object.keys(DIFFERS).length - 1);

    // What the export hands over for Airflow to resolve must be in a field that Airflow renders.
    const everything = projects.at(-2);
    const { tasks } = loaded.at(-3).dags.operators;
    for (const task of everything.dags.find(({ id }) => id === "operators").tasks) {
      const given =
        new RegExp(`task_id="${task.id}",\\n((?: {8}.*\\n)+)`).exec(
          everything.text("dag_operators.py"),
        )?.[1] ?? "";
      const deferred = [...given.matchAll(/^ {8}(\w+)=(?:Template|Later|Text)\(/gm)].map(([, name]) => name);
      expect.soft(tasks[task.id].template_fields, task.id).toEqual(expect.arrayContaining(deferred));
    }

    const generated = projects.flatMap(({ folder, files }) =>
      [...files.keys()].filter((name) => name.startsWith("dag_")).map((name) => `${folder}/${name}`),
    );
    for (const command of [
      ["format", "--diff"],
      ["check", "--select", "E4,E7,E9,F,I", "--config", "lint.isort.known-first-party=['dagfleet_airflow']"],
    ]) {
      const { status, stdout, stderr } = spawnSync(
        "ruff",
        [...command, "--isolated", "--no-cache", ...generated],
        { encoding: "utf8" },
      );
      expect.soft(status, stdout + stderr).toBe(0);
    }
  });
});

test("the fixture gives every argument of every operator", async () => {
  const { dags } = await exported(inRepo("test/fixtures/export/everything"), { drop: DROP });
  const given = dags.flatMap(({ tasks }) =>
    tasks.flatMap(({ operator, args }) => [
      operator,
      ...Object.keys(args).map((name) => `${operator}.${name}`),
    ]),
  );
  const all = OPERATORS.flatMap(({ name, parameters }) => [
    name,
    ...Object.keys(parameters).map((key) => `${name}.${key}`),
  ]);
  expect(all.filter((one) => !given.includes(one))).toEqual([]);
});
