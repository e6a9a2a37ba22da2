import type { CompiledDag } from "../../compile/index.js";
import { type ArgLeaf, isArgLeaf } from "../../model/arg.js";
import { isOurs, type Task } from "../../model/dag.js";
import { didYouMean, nearest } from "../../model/suggest.js";
import { entriesOf, itemsOf } from "../../model/value.js";
import {
  chosenByRow,
  classArguments,
  describeRowChoice,
  SUPPLIED,
} from "../../operators/foreign/arguments.js";
import { entry, entryArguments, type OperatorShape } from "../../operators/foreign/protocol.js";
import { callEach, type RuntimeOptions } from "../../runtime/index.js";
import type { Findings } from "./findings.js";
import { type Packages, whereNamed } from "./packages.js";

interface Fault {
  /** Absent when the operator as a whole is meant. */
  readonly key?: string;
  readonly message: string;
}

/** Imports the classes of the operators that are not ours, and holds each task's arguments against its class. */
export async function reportForeignOperators(
  dags: readonly CompiledDag[],
  packages: Packages,
  findings: Findings,
  options: RuntimeOptions,
): Promise<void> {
  const uses = dags.flatMap((compiled) =>
    compiled.dag.tasks.filter((task) => !isOurs(task)).map((task) => ({ compiled, task })),
  );
  const loadable = uses.filter(({ task }) => !packages.isLacking(task) && task.callable?.runtime !== "node");
  const distinct = new Map(loadable.map(({ task }) => [identityOf(task), task]));
  const calls = [...distinct.values()].map((task) => {
    const [path = null, decorated = null] = entryArguments(task, options.dagsFolder);
    return { callable: entry("describe"), kwargs: { path, decorated } };
  });
  const results = await callEach(options, calls);
  const byIdentity = new Map([...distinct.keys()].map((identity, index) => [identity, results[index]]));
  for (const { compiled, task } of uses) {
    const result = byIdentity.get(identityOf(task));
    const faults: Fault[] = [];
    if (task.callable?.runtime === "node")
      faults.push({ key: "callable", message: `${task.operator} can call only a Python function.` });
    else if (result?.kind === "failed")
      faults.push({
        message: `${task.operator} cannot be loaded. ${result.error.replace(/(?<![.?])$/, ".")}`,
      });
    else if (result) faults.push(...argumentFaults(task, result.value as unknown as OperatorShape));
    for (const { key, message } of faults) {
      const position = compiled.locate(key === undefined ? whereNamed(task) : { task: task.id, key });
      findings.add({ severity: "error", ...position, message }, compiled);
    }
  }
}

function identityOf({ operator, decorator, callable }: Task): string {
  return JSON.stringify([operator, decorator && callable]);
}

function argumentFaults(task: Task, shape: OperatorShape): Fault[] {
  const [name] = shape.classes;
  const choice = chosenByRow(task, shape);
  if (choice !== undefined) return [{ key: choice, message: `${describeRowChoice(choice)}.` }];
  const own = classArguments(task, shape);
  const mapped = mappedNames(task);
  if (task.decorator) {
    const keys = [
      ...(entriesOf<ArgLeaf>(own.op_kwargs ?? {}) ?? []).map(([key]) => String(key)),
      ...mapped.names,
    ];
    const untaken = keys.filter((key) => !shape.functionTakesAny && !shape.functionParameters.includes(key));
    const known = [...shape.functionParameters, ...shape.parameters];
    return untaken.map((key) => ({
      key,
      message: `Neither ${task.operator} nor its function takes an argument "${key}".${didYouMean(key, known)}`,
    }));
  }
  const given = [...Object.keys(own), ...mapped.names];
  const untaken = given.filter((key) => !shape.parameters.includes(key) && !shape.mentioned.includes(key));
  // A misspelt argument is one fault, which is told with the name that was meant.
  const meant = untaken.map((key) => nearest(key, shape.parameters));
  const lacking = shape.required.filter((key) => !SUPPLIED.has(key) && ![...given, ...meant].includes(key));
  return [
    ...untaken.map((key) => ({
      key: key === "python_callable" ? "callable" : key,
      message: `${name} takes no argument "${key}".${didYouMean(key, shape.parameters)}`,
    })),
    ...(mapped.isOpen ? [] : lacking).map((key) => ({
      message: `${name} needs the argument "${key}", and the task does not give it.`,
    })),
  ];
}

/** `isOpen` when only the run can tell them all. */
function mappedNames({ expansion }: Task): { names: string[]; isOpen: boolean } {
  if (expansion?.kind !== "kwargs")
    return { names: expansion?.inputs.map(([name]) => name) ?? [], isOpen: false };
  const items = itemsOf<ArgLeaf>(expansion.items) ?? [expansion.items];
  const names = items.flatMap((item) => entriesOf<ArgLeaf>(item) ?? []).map(([name]) => String(name));
  return { names: [...new Set(names)], isOpen: items.some(isArgLeaf) };
}
