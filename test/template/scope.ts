import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { renderCommand, renderSql, renderValue, TemplateError, taskScope } from "../../src/template/index.js";

export const DAY = 86_400_000;
export const LOGICAL_DATE = Date.UTC(2026, 2, 15);

export function taskNamed(id, settings = {}) {
  return {
    ...{ id, upstream: [], triggerRule: "all_success", operator: "python", args: {}, owner: "ops" },
    ...{ keepsOutput: true, retryDelaySeconds: 90, priority: 1, poolSlots: 1, queue: "default" },
    ...settings,
  };
}

/** The scope of the first task of a small DAG. `rows` are those of its lanes. */
export function scopeOf(given = {}) {
  const {
    params = {},
    conf = {},
    rows,
    args = {},
    env = {},
    outputs = {},
    variables = {},
    files = {},
  } = given;
  const dag = {
    ...{ id: "sales", tags: [], params: [], schedule: { kind: "manual" }, timezone: "UTC", catchup: false },
    ...{ maxActiveRuns: 16, maxActiveTasks: 16, groups: [], laneGroups: [], tasks: [taskNamed("load")] },
    ...given.dag,
    templates: { native: false, airflow2Names: false, searchPath: [], ...given.templates },
  };
  const times = { logicalDate: LOGICAL_DATE, runAfter: LOGICAL_DATE, startedAt: LOGICAL_DATE };
  const interval = { dataIntervalStart: LOGICAL_DATE, dataIntervalEnd: LOGICAL_DATE + DAY };
  const own = (record, name) => (Object.hasOwn(record, name) ? record[name] : undefined);
  return taskScope({
    run: { id: "run_1", dag, type: "scheduled", conf, ...times, ...interval, ...given.run },
    attempt: {
      token: 1,
      runId: "run_1",
      task: 0,
      mapIndex: -1,
      tryNumber: 1,
      maxTries: 2,
      rows,
      ...given.attempt,
    },
    lookups: {
      output: (task, key) => (key === "return_value" ? own(outputs, task) : undefined),
      variable: (name) => own(variables, name),
      file: (name) => own(files, name),
      ...given.lookups,
    },
    limits: { ...DEFAULT_LIMITS, ...given.limits },
    added: given.added,
    ...{ params, args, env },
  });
}

export function template(source, flags = {}) {
  return { $: "template", source, ...flags };
}

function argOf(source, given) {
  return template(source, given.rows || given.dag?.fleet ? { rows: true } : {});
}

export const value = (source, given = {}) => renderValue(argOf(source, given), scopeOf(given));
export const command = (source, given = {}) => renderCommand(argOf(source, given), scopeOf(given));
export const sql = (source, given = {}) => renderSql(argOf(source, given), scopeOf(given), given.dialect);

/** The result of the render, or the `TemplateError` that it throws. */
export function attempt(render) {
  try {
    return render();
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
}
