import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { runsFrom } from "../../src/core/timetable/index.js";
import { compileFolder, matching, template, upstreamOf } from "./support.js";

const REPORTS = join(import.meta.dirname, "../fixtures/reports");
const RUNS = join(import.meta.dirname, "../conformance/corpus/runs");
const report = (name, options) => compileFolder(join(REPORTS, name), options);

afterEach(() => vi.useRealTimers());

test("every recorded run case compiles to its one DAG", async () => {
  for (const name of readdirSync(RUNS)) {
    const { ids, errors } = await compileFolder(join(RUNS, name));
    expect({ ids, errors }).toEqual({ ids: [name], errors: [] });
  }
});

test("old spellings are honoured, each with a note of today's", async () => {
  const { byId, errors, differences } = await report("compat-legacy-keys");
  expect(errors).toEqual([]);
  expect(byId.old_schedule.schedule).toMatchObject({ expressions: ["15 6 * * *"], dataIntervals: true });
  expect(byId.old_schedule.templates.airflow2Names).toBe(true);
  expect(byId.old_durations).toMatchObject({ runTimeoutSeconds: 90, tasks: [{ retryDelaySeconds: 7 }] });
  expect(byId.old_import_path.tasks[0].operator).toBe("bash");
  expect(differences).toEqual(
    expect.arrayContaining(
      matching(
        /:4 .*"schedule"/,
        /:12 .*"retry_delay"/,
        /:13 .*"dagrun_timeout"/,
        /:22 .*standard\.operators\.bash/,
      ),
    ),
  );
});

test("a defaults file is no DAG, and the default block beats it", async () => {
  const { ids, byId } = await report("defaults-folder-file");
  expect(ids).toEqual(["report"]);
  expect(byId.report).toMatchObject({ maxActiveRuns: 2, tasks: [{ owner: "platform" }] });
});

test("a variable in a command is left to the shell", async () => {
  const { byId, differences } = await report("env-shell-variable", { env: { HOME: "/home/loader" } });
  expect(byId.shell_vars.tasks[0].args).toEqual({
    bash_command: template('echo "$HOME"'),
    env: { HOME: "task-value" },
  });
  expect(differences).toEqual(matching(/:6 \$HOME is left to the shell/));
});

test("a DAG id in two files names both, and neither wins", async () => {
  const { ids, errors } = await report("identity-duplicate-dag-id");
  expect(ids).toEqual([]);
  expect(errors).toEqual(matching(/"billing" is defined twice, in a\.yml:1 and b\.yml:1/));
});

test("a bad DAG does not hurt the others in its file", async () => {
  const { ids, errors, diagnostics } = await report("isolation-bad-dag-in-file");
  expect(ids).toEqual(["north", "west"]);
  expect(errors).toEqual(matching(/^dags\.yml:11 .*BashOperatorH\. Did you mean .*BashOperator\?/));
  expect(diagnostics[0].dagId).toBe("south");
});

test("an unclosed bracket is reported at its line, and the other file loads", async () => {
  const { ids, errors } = await report("isolation-yaml-syntax");
  expect(ids).toEqual(["healthy"]);
  expect(errors).toEqual(matching(/^broken\.yml:7 The bracket \[/));
});

test("misspelt DAG keys each get a suggestion", async () => {
  const { errors } = await report("validate-misspelt-dag-key");
  expect(errors).toEqual(matching(/:3 "shedule".*"schedule"/, /:4 "max_active_run".*"max_active_runs"/));
});

test("an unknown dependency gets its line and a suggestion", async () => {
  const { errors } = await report("validate-unknown-dependency");
  expect(errors).toEqual(matching(/:8 Task "load" of "orders" depends on "extrcat".*Did you mean "extract"/));
});

test("a relative start date moves, but the version does not", async () => {
  vi.useFakeTimers({ now: Date.UTC(2026, 0, 1), toFake: ["Date"] });
  const today = await report("version-relative-start-date");
  vi.setSystemTime(Date.UTC(2026, 0, 2));
  const tomorrow = await report("version-relative-start-date");
  expect(today.byId.rolling.startDate).toEqual({ secondsBeforeMidnight: 2 * 86_400 });
  expect(today.warnings).toEqual(matching(/moves every day/));
  expect(tomorrow.dags[0].version).toBe(today.dags[0].version);
});

test("tasks under default are shared by the DAGs", async () => {
  const { byId, ids } = await report("template-shared-tasks");
  expect(ids).toEqual(["region_east", "region_west"]);
  expect(byId.region_west).toMatchObject({
    params: [{ name: "region", default: "west" }],
    tasks: [{ id: "greet" }],
  });
});

test("tasks from default and from the DAG join up", async () => {
  const { byId } = await report("map-single-item-shape");
  expect(upstreamOf(byId.two_items)).toEqual({ gather: ["double"], double: [] });
});

test("expand crosses its lists, with a warning, and expand_kwargs pairs them", async () => {
  const { byId, warnings } = await report("map-paired-arguments");
  expect(byId.crossed.tasks[0].expansion.inputs).toEqual([
    ["source", ["a", "b"]],
    ["target", ["x", "y"]],
  ]);
  expect(byId.paired.tasks[0].expansion).toMatchObject({
    kind: "kwargs",
    items: [{ source: "a", target: "x" }, {}],
  });
  expect(warnings).toEqual(matching(/crossed, not paired/));
});

test("expand on a group makes lanes", async () => {
  const { per_file } = (await report("map-task-group")).byId;
  expect(per_file.laneGroups).toMatchObject([{ id: "lane", rows: { name: ["a", "b"] }, crossProduct: true }]);
  expect(per_file.tasks[1]).toMatchObject({ id: "lane.second", inLanes: "lane", upstream: ["lane.first"] });
});

test("a zone in the default block is the schedule's", async () => {
  const { spring } = (await report("schedule-dst")).byId;
  const [first, second, third] = runsFrom(spring, 0, 0);
  expect([first, second, third].map(({ runAfter }) => new Date(runAfter).toISOString().slice(5, 16))).toEqual(
    ["03-29T01:30", "03-30T01:30", "03-31T00:30"],
  );
});

test("the reports on mapping compile", async () => {
  for (const name of readdirSync(REPORTS).filter((folder) => folder.startsWith("map-"))) {
    expect([name, (await report(name)).errors]).toEqual([name, []]);
  }
});
