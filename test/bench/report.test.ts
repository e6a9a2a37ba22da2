import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { measureAll } from "../../bench/harness/runner.js";
import { SIDES } from "../../bench/harness/scenario.js";
import { inScope } from "../../bench/harness/scope.js";
import { leadOver } from "../../bench/harness/targets.js";
import { publish } from "../../bench/report/publish.js";
import { resultOf } from "../../bench/report/results.js";

const conditions = { date: "2026-01-01", hardware: "a machine", loadAverage: 0, versions: {} };

function giving(side, values) {
  async function measure() {
    if (values.length === 0) throw new Error("wrong results");
    return { value: values.shift() };
  }
  return { side, size: [1, 1], describe: () => "work", measure };
}

async function measured(name, unit, ours, theirs) {
  const measurements = [giving("dagfleet", ours), giving("airflow", theirs)];
  const scenario = { name, title: name, unit, measurements, targets: [leadOver(measurements[1], 10)] };
  const outcomes = await measureAll({ scenarios: [scenario], sides: SIDES, quick: false }, () => {});
  return resultOf(scenario, outcomes, false, conditions);
}

test("the lead compares medians, one way for a rate and the other for a time", async () => {
  const rate = await measured("a", "tasks/s", [900, 100, 20], [5, 4, 6]);
  expect(rate.rows[1]).toMatchObject({ median: 5, lead: 20, verdicts: [{ met: true }] });
  const time = await measured("a", "ms", [900, 100, 20], [5, 4, 6]);
  expect(time.rows[1]).toMatchObject({ lead: 0.05, verdicts: [{ met: false }] });
});

test("a cost of zero gives no lead", async () => {
  const { rows } = await measured("a", "% of a core", [0, 0, 0], [40, 40, 40]);
  expect(rows[1]).toMatchObject({ median: 40, lead: undefined });
});

test("a side that fails gives no lead, and the other is still measured", async () => {
  const { rows } = await measured("a", "s", [1], [5, 5, 5]);
  expect(rows).toMatchObject([{ error: "wrong results" }, { median: 5, lead: undefined, verdicts: [] }]);
});

test("publishing replaces only the scenarios that were measured without fault", () =>
  inScope(async (docs) => {
    const page = path.join(docs, "performance.md");
    writeFileSync(page, "Before\n<!-- figures:start -->\nNone\n<!-- figures:end -->\nAfter\n");
    const leading = (name, lead) => measured(name, "s", [1, 1, 1], [lead, lead, lead]);
    const order = ["a", "b", "c"];
    publish(docs, [await leading("c", 33), await leading("a", 11), await leading("b", 22)], order);
    publish(docs, [await leading("b", 44), await measured("c", "s", [], [9, 9, 9])], order);

    expect(readFileSync(page, "utf8")).toMatch(/^Before\n.*\| 11×.*\| 44×.*\| 33×.*-->\nAfter\n$/s);
    const chart = readFileSync(path.join(docs, "performance.svg"), "utf8");
    expect(chart.match(/(\d)\1×/g)).toEqual(expect.arrayContaining(["11×", "44×", "33×"]));
    expect(chart).not.toContain("22×");
  }));
