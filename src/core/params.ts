import { leavesOf } from "../model/arg.js";
import type { Dag, Param } from "../model/dag.js";
import { printJson } from "../model/json.js";
import { fieldOf, type Value } from "../model/value.js";

/** What is wrong with a run's conf, judged by the DAG's params. As in Airflow, other keys are allowed. */
export async function confProblems(dag: Dag, conf: Value): Promise<string[]> {
  const problems = new Set<string>();
  for (const param of [...dag.params, ...dag.tasks.flatMap((task) => task.params ?? [])]) {
    const given = fieldOf(conf, param.name);
    const value = given === undefined ? fixedDefault(param) : given;
    if (given === undefined && param.default === undefined && !allowsNull(param)) {
      problems.add(`the param "${param.name}" has no default, so the conf must give it`);
    } else if (value !== undefined && param.schema) {
      const problem = await schemaProblem(value, param.schema);
      if (problem)
        problems.add(`the param "${param.name}" cannot be ${printJson(value).slice(0, 80)}: ${problem}`);
    }
  }
  return [...problems];
}

/** A default that reads the environment is known only when a task starts. */
function fixedDefault({ default: value }: Param): Value | undefined {
  return value === undefined || leavesOf(value).length > 0 ? undefined : (value as Value);
}

function allowsNull({ schema }: Param): boolean {
  return [schema?.type].flat().includes("null");
}

async function schemaProblem(
  value: Value,
  schema: NonNullable<Param["schema"]>,
): Promise<string | undefined> {
  const { Validator } = await import("@cfworker/json-schema");
  const plain = (data: Value): never => JSON.parse(printJson(data)) as never;
  const { errors } = new Validator(plain(schema), "2020-12").validate(plain(value));
  return errors
    .at(-1)
    ?.error.replace(/^Instance/, "it")
    .replace(/\.$/, "");
}
