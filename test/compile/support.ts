import { relative } from "node:path";
import { expect } from "vitest";
import { compileProject } from "../../src/compile/index.js";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { scratchFolder } from "../support/scratch-folder.js";

export const BASH = "airflow.providers.standard.operators.bash.BashOperator";
export const PYTHON = "airflow.providers.standard.operators.python.PythonOperator";
export const EMPTY = "airflow.providers.standard.operators.empty.EmptyOperator";

/** Compiles a folder. Faults are given as `file:line message`. */
export async function compileFolder(folder, { limits, ...options } = {}) {
  const project = await compileProject({
    dags: folder,
    env: {},
    limits: { ...DEFAULT_LIMITS, ...limits },
    ...options,
  });
  const shown = (keep) =>
    project.diagnostics
      .filter(keep)
      .map(({ file, line, message }) => `${relative(folder, file)}:${line} ${message}`);
  return {
    ...project,
    ids: project.dags.map(({ dag }) => dag.id),
    byId: Object.fromEntries(project.dags.map(({ dag }) => [dag.id, dag])),
    errors: shown(({ severity }) => severity === "error"),
    warnings: shown(({ severity, differs }) => severity === "warning" && !differs),
    differences: shown(({ differs }) => differs),
  };
}

/** `files` is the text of `dags.yml`, or texts by path. */
export function compile(files, options) {
  return compileFolder(scratchFolder(typeof files === "string" ? { "dags.yml": files } : files), options);
}

/** The one DAG that the files give, with no error, and its tasks by id. */
export async function compileOne(files, options) {
  const result = await compile(files, options);
  expect(result.errors).toEqual([]);
  expect(result.dags).toHaveLength(1);
  const { dag } = result.dags[0];
  return { ...result, dag, tasks: Object.fromEntries(dag.tasks.map((task) => [task.id, task])) };
}

/** A file with one DAG, `d`, of these tasks. Their first line is line 3. */
export function withTasks(tasks, dagKeys = "") {
  return `d:\n  tasks:\n${indent(tasks, 4)}\n${indent(dagKeys, 2)}\n`;
}

export function indent(text, width) {
  return text.replace(/^\n/, "").replace(/^/gm, " ".repeat(width));
}

export function matching(...patterns) {
  return patterns.map((pattern) => expect.stringMatching(pattern));
}

export function template(source, more = {}) {
  return { $: "template", source, ...more };
}

export function upstreamOf({ tasks, laneGroups }) {
  return Object.fromEntries([...tasks, ...laneGroups].map(({ id, upstream }) => [id, upstream]));
}
