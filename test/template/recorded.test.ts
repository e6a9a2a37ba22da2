import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseJson } from "../../src/model/json.js";
import { TemplateError, valueText } from "../../src/template/index.js";
import { attempt, taskNamed, value } from "./scope.js";

const read = (name) => readFileSync(new URL(`recorded/${name}`, import.meta.url), "utf8");
const data = parseJson(read("context.json"));
const { cases } = JSON.parse(read("results.json"));

function output(task, key, indexes) {
  if (key !== "return_value") return undefined;
  const items = data.mapped_outputs[task];
  return items ? items.filter((_, index) => indexes?.includes(index) ?? true) : data.outputs[task];
}

/** What record.py gives Airflow. */
function given(native) {
  const logicalDate = Date.parse(data.logical_date);
  const mapped = Object.keys(data.mapped_outputs).map((id) =>
    taskNamed(id, { expansion: { kind: "product", inputs: [] } }),
  );
  return {
    ...{ params: data.params, conf: data.conf, variables: data.variables, files: data.files },
    args: { op_kwargs: { table: "users" } },
    lookups: { output },
    templates: { native, macros: data.macros },
    dag: {
      ...{ description: "Daily sales", tags: ["finance"], startDate: "2026-01-01T00:00:00.000Z" },
      tasks: [taskNamed("load", { retries: 2 }), ...mapped],
    },
    run: {
      ...{ logicalDate, runAfter: logicalDate, startedAt: logicalDate },
      dataIntervalStart: Date.parse(data.data_interval_start),
      dataIntervalEnd: Date.parse(data.data_interval_end),
    },
  };
}

test("every case has been recorded", () => {
  const written = read("cases.txt")
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("## "));
  expect(cases.map(({ source }) => source.replaceAll("\n", "⏎").replaceAll("\r", "␍"))).toEqual(written);
});

describe.each([...new Set(cases.map(({ section }) => section))])("as Airflow renders: %s", (section) => {
  const native = section === "native";
  for (const { source, result, error } of cases.filter((one) => one.section === section)) {
    test(JSON.stringify(source), () => {
      const rendered = attempt(() => value(source, given(native)));
      if (error) expect(rendered).toBeInstanceOf(TemplateError);
      else if (rendered instanceof TemplateError) throw rendered;
      else expect(native ? valueText([rendered]) : rendered).toBe(result);
    });
  }
});
