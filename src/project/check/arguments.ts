import { type Arg, type ArgLeaf, describeCallable, isArgLeaf } from "../../model/arg.js";
import type { Dag, Task } from "../../model/dag.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { didYouMean, nearest } from "../../model/suggest.js";
import { entriesOf, fieldOf, itemsOf } from "../../model/value.js";
import { contextNames, type Signature } from "../../runtime/index.js";

export interface ArgumentFault extends Pick<Diagnostic, "severity" | "message" | "hint"> {
  /** The key to point at, as `CompiledDag.locate` takes it. */
  readonly key: string;
}

/** One way in which a task calls its function. */
interface Call {
  /** Undefined when only the run can tell. */
  readonly positional: number | undefined;
  readonly names: readonly string[];
  /** The run may add names. */
  readonly isOpen: boolean;
}

/** Where a task's arguments do not fit its Python function. What only a run can tell is let pass. */
export function argumentFaults(dag: Dag, task: Task, signature: Signature): ArgumentFault[] {
  const name = task.callable ? describeCallable(task.callable) : "";
  const context = contextOf(dag, task);
  return callsOf(task).flatMap((call) => [
    ...positionalFaults(name, call, signature, context),
    ...untaken(name, call, signature, task),
    ...lacking(name, call, signature, context, task),
  ]);
}

function positionalFaults(
  name: string,
  { positional = 0, names }: Call,
  { parameters, takesAnyPositional }: Signature,
  context: ReadonlySet<string>,
): ArgumentFault[] {
  const slots = parameters.filter(({ kind }) => kind !== "keyword_only");
  const fault = (message: string): ArgumentFault => ({ severity: "error", key: "op_args", message });
  if (positional > slots.length && !takesAnyPositional) {
    return [fault(`${name} is given ${positional} arguments by position, and takes ${slots.length}.`)];
  }
  return slots.slice(0, positional).flatMap(({ name: slot }) => {
    const isFromContext = context.has(slot) && isAirflowName(slot);
    const other = names.includes(slot) ? "by name" : isFromContext ? "from the context" : undefined;
    return other ? [fault(`${name} gets "${slot}" twice: by position, and ${other}.`)] : [];
  });
}

/** Unlike Airflow's names, ours give way to the task's own arguments. */
function isAirflowName(name: string): boolean {
  return contextNames(true).has(name) && name !== "key" && name !== "idempotency_key";
}

function untaken(name: string, { names }: Call, signature: Signature, task: Task): ArgumentFault[] {
  if (signature.takesAnyKeyword) return [];
  const taken = signature.parameters.filter(({ kind }) => kind !== "positional_only").map((one) => one.name);
  return names
    .filter((key) => !taken.includes(key))
    .map((key) => ({
      key,
      // Airflow's PythonOperator drops such an argument, where TaskFlow fails.
      severity: task.taskflow ? "error" : "warning",
      message: `${name} takes no argument "${key}"${task.taskflow ? "" : ", so it is dropped"}.${didYouMean(key, taken)}`,
      hint: `It takes ${taken.join(", ") || "none by name"}.`,
    }));
}

function lacking(
  name: string,
  { positional, names, isOpen }: Call,
  { parameters, takesAnyKeyword }: Signature,
  context: ReadonlySet<string>,
  { taskflow }: Task,
): ArgumentFault[] {
  if (positional === undefined || isOpen) return [];
  // A misspelt argument is one fault, which has been told with the name that was meant.
  const known = parameters.map((one) => one.name);
  const misspelt =
    taskflow && !takesAnyKeyword
      ? names.filter((key) => !known.includes(key)).map((key) => nearest(key, known))
      : [];
  return parameters
    .filter(({ name: key, required, kind }, index) => {
      if (!required || misspelt.includes(key) || (kind !== "keyword_only" && index < positional))
        return false;
      return kind === "positional_only" || !(names.includes(key) || context.has(key));
    })
    .map(({ name: key, kind }) => ({
      key: "callable",
      severity: "error",
      message: `${name} needs the argument "${key}", and the task does not give it.`,
      ...(isAirflowName(key) &&
        kind !== "positional_only" && {
          hint: 'That name is Airflow 2\'s, which only a DAG with "schedule_interval" has.',
        }),
    }));
}

function contextOf(dag: Dag, task: Task): ReadonlySet<string> {
  const rowNames = dag.fleet ? [dag.fleet.as] : [];
  for (let id = task.inLanes; id !== undefined; ) {
    const lanes = dag.laneGroups.find((group) => group.id === id);
    if (lanes) rowNames.push(lanes.as);
    id = lanes?.inLanes;
  }
  const names = new Set(contextNames(dag.templates.airflow2Names, rowNames));
  if (rowNames.length === 0 && !task.expansion) names.delete("key");
  return names;
}

function callsOf({ args, expansion, taskflow }: Task): Call[] {
  const own = callOf(args.op_args, args.op_kwargs);
  if (!expansion) return [own];
  if (expansion.kind === "product") {
    if (taskflow) return [{ ...own, names: [...own.names, ...expansion.inputs.map(([name]) => name)] }];
    const choices = (name: string): readonly (Arg | undefined)[] => {
      const items = expansion.inputs.find(([input]) => input === name)?.[1];
      return items === undefined ? [args[name]] : itemsOrSelf(items);
    };
    const counts = new Set(choices("op_args").map((each) => callOf(each).positional));
    return choices("op_kwargs").flatMap((named) =>
      [...counts].map((positional) => ({ ...callOf([], named), positional })),
    );
  }
  return itemsOrSelf(expansion.items).map((item) => {
    const more = callOf([], item);
    if (taskflow) return { ...own, names: [...own.names, ...more.names], isOpen: own.isOpen || more.isOpen };
    if (isArgLeaf(item)) return callOf(item, item);
    const given = (name: string): Arg | undefined => fieldOf<ArgLeaf>(item, name) ?? args[name];
    return callOf(given("op_args"), given("op_kwargs"));
  });
}

/** A reference stands for its items, which are as unknown as it is. */
function itemsOrSelf(items: Arg): readonly Arg[] {
  return itemsOf<ArgLeaf>(items) ?? [items];
}

function callOf(positional?: Arg, named?: Arg): Call {
  const entries = entriesOf<ArgLeaf>(named ?? {});
  return {
    positional: itemsOf<ArgLeaf>(positional ?? [])?.length,
    names: entries?.map(([name]) => String(name)) ?? [],
    isOpen: entries === undefined,
  };
}
