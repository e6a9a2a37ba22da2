import { graphOf, type Vertex } from "../core/graph.js";
import { kindOf } from "../core/items.js";
import { steeredPast } from "../core/steering.js";
import type { Dag, Task } from "../model/dag.js";
import { UserError } from "../model/user-error.js";
import { itemsOf, type Value } from "../model/value.js";
import type { Operator, Success, Work } from "./operator.js";
import { FUNCTION_PARAMETERS, STANDARD } from "./signature.js";

export const branch: Operator = {
  name: "branch",
  airflowClass: `${STANDARD}.operators.python.BranchPythonOperator`,
  decorator: "branch",
  needsCallable: true,
  parameters: FUNCTION_PARAMETERS,
  async execute(work) {
    const result = await work.call("names");
    if (result.kind !== "returned") return result;
    const { value = null, added } = result;
    return { kind: "success", added, ...(await followBranch(work, value, value)) };
  },
};

/** Where a choice leads, and how much of the task's `result` is then stored. */
export async function followBranch(
  { run, task }: Work,
  choice: Value,
  result: Value,
): Promise<Pick<Success, "value" | "steering">> {
  const follow: string[] = [];
  for (const name of namesIn(choice))
    follow.push(fullId(name, task, run.dag) ?? (await unknown(name, run.dag)));
  const graph = graphOf(run.dag);
  const [skipsOne] = steeredPast(graph, graph.vertices.get(task.id) as Vertex, { follow });
  // In Airflow the skipping cuts the task short, before its result is stored. A mapped one gets that far.
  return { value: skipsOne && !task.expansion ? null : result, steering: { follow } };
}

function namesIn(choice: Value): string[] {
  const names = choice === null ? [] : (itemsOf(choice) ?? [choice]);
  return names.map((name) => {
    if (typeof name === "string") return name;
    throw new UserError(
      `A branch must return the id of a task or a group, a list of ids or nothing, not ${kindOf(name)}`,
    );
  });
}

/** A full id means what it does in Airflow. A short one is looked for from the branch's own group outwards. */
function fullId(name: string, from: Task, dag: Dag): string | undefined {
  const exists = (id: string) => graphOf(dag).vertices.has(id) || dag.groups.some((group) => group.id === id);
  if (exists(name)) return name;
  for (let group = from.group; group; group = dag.groups.find(({ id }) => id === group)?.parent) {
    if (exists(`${group}.${name}`)) return `${group}.${name}`;
  }
  return undefined;
}

async function unknown(name: string, dag: Dag): Promise<never> {
  const { didYouMean } = await import("../model/suggest.js");
  const ids = [...dag.tasks, ...dag.groups].flatMap(({ id }) => [id, id.slice(id.lastIndexOf(".") + 1)]);
  throw new UserError(
    `The branch chose "${name}", which is no task or group of this DAG.${didYouMean(name, ids)}`,
  );
}
