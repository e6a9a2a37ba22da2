import { type Arg, type ArgLeaf, leavesOf } from "../../model/arg.js";
import type { Task } from "../../model/dag.js";
import { entriesOf, mappingOf } from "../../model/value.js";
import type { OperatorShape } from "./protocol.js";

/** Arguments that may choose what runs, or as whom. */
export const MAY_BE_CODE =
  /(^|_)(commands?|cmds?|entrypoint|script|sql|hql|query|image|python|requirements|role_arn|service_account_name|secrets)$/;

/** What dagfleet gives every class itself. */
export const SUPPLIED: ReadonlySet<string> = new Set(["task_id", "dag"]);

/** What a task gives its class, a mapped item aside: its own arguments, and the `default_args` that fit. */
export function classArguments(task: Task, shape: OperatorShape): Record<string, Arg> {
  const defaults = Object.entries(task.defaultArgs ?? {});
  const taken = Object.fromEntries(defaults.filter(([name]) => shape.parameters.includes(name)));
  if (!task.decorator) {
    const { callable } = task;
    return { ...taken, ...task.args, ...(callable && { python_callable: { $: "callable", callable } }) };
  }
  const given = entriesOf<ArgLeaf>(task.args.op_kwargs ?? {});
  if (!given) return { ...taken, ...task.args };
  const forClass = given.filter(([name]) => isForDecorator(String(name), shape));
  const positional = Array.isArray(task.args.op_args) ? task.args.op_args.length : 0;
  const forFunction = new Map([
    ...defaults.filter(([name]) => shape.functionParameters.includes(name, positional)),
    ...given.filter((each) => !forClass.includes(each)),
  ]);
  return {
    ...taken,
    ...task.args,
    ...Object.fromEntries(forClass),
    op_kwargs: mappingOf<ArgLeaf>([...forFunction]),
  };
}

/** The compiler takes all of a decorator's keys for the function's, and so lets any row into them. */
export function chosenByRow(task: Task, shape: OperatorShape): string | undefined {
  const given = task.decorator ? entriesOf<ArgLeaf>(task.args.op_kwargs ?? {}) : undefined;
  return given
    ?.filter(([, arg]) => leavesOf(arg).some((leaf) => leaf.$ === "template" && leaf.rows))
    .map(([name]) => String(name))
    .find((name) => isForDecorator(name, shape) && (MAY_BE_CODE.test(name) || /(options|urls)$/.test(name)));
}

export function describeRowChoice(name: string): string {
  return `A row cannot give a decorator its "${name}", which chooses the code that runs`;
}

/** As in dag-factory, a key is the function's if it has a parameter of that name. */
function isForDecorator(name: string, shape: OperatorShape): boolean {
  return !shape.functionParameters.includes(name) && shape.parameters.includes(name);
}
