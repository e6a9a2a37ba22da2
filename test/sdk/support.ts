import { join, relative } from "node:path";
import { compileProject } from "../../src/compile/index.js";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";

export const IMPORTS = `import { branch, dag, ds, env, expr, fleet, forEach, group, jinja, mapped, operator, param, pushed, python, pythonObject, rowsFrom, rowsFromEnv, sensor, sh, shell, shortCircuit, stream, table, task, text } from "dagfleet";`;

/** A DAG file with every builder imported on its first line. `«` and `»` stand for backticks, and `#{` for `${`. */
export function dagFile({ raw }, ...values) {
  const source = String.raw({ raw }, ...values);
  return IMPORTS + source.replace(/[«»]/g, "`").replaceAll("#{", "${");
}

/** Compiles `folder/dags`. Each of `faults` is `file:line severity: message`. */
export async function compileIn(folder, { env = {}, limits = {}, ...options } = {}) {
  const dags = options.dags ?? join(folder, "dags");
  const project = await compileProject({
    dags,
    home: join(folder, "state"),
    env: { PATH: process.env.PATH, ...env },
    limits: { ...DEFAULT_LIMITS, ...limits },
  });
  return {
    ...project,
    byId: Object.fromEntries(project.dags.map(({ dag }) => [dag.id, dag])),
    ids: project.dags.map(({ dag }) => dag.id),
    faults: project.diagnostics.map(
      ({ file, line, severity, message }) => `${relative(dags, file)}:${line} ${severity}: ${message}`,
    ),
  };
}
