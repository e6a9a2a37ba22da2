/** A compiled argument as Python. */
import type { Where } from "../compile/index.js";
import { type Arg, type ArgLeaf, isArgLeaf, leavesOf, type ObjectArg, type OutputArg } from "../model/arg.js";
import type { Task } from "../model/dag.js";
import type { Value } from "../model/value.js";
import type { DagFile } from "./dag-file.js";
import type { Language } from "./jinja/filters.js";
import { call, list, literal, type Py, record, str } from "./python.js";
import { fixedTemplate, notAtParse, renderedTemplate } from "./templates.js";

/** Where an argument goes. */
export interface Slot {
  readonly where: Where;
  readonly task?: Task;
  /** Airflow renders it when the task starts. Any other is read as the file is parsed. */
  readonly isRendered?: boolean;
  readonly language?: Language;
  /** The author's text that ends in one of these names a template file. */
  readonly extensions?: readonly string[];
  /** The operator may look at the value before it is rendered, and so prefers plain text, or takes `only` that. */
  readonly wantsText?: true | "only";
  /** The part of the argument that is a shell's script, whatever `language` says. */
  readonly script?: Arg;
  /** It comes from a row, so it never names a template file. */
  readonly isData?: boolean;
  /** It is among a function's named arguments, so it can be left out. */
  readonly isOptional?: boolean;
}

/** What Jinja would change, and the endings by which Airflow's operators know a template file. */
const JINJA_READS = /\{[{%#]|\r|\n$|\.(sh|bash|sql|hql|json)$/;
/** Another's operator may take more endings for those of template files. */
const FILE_NAME = /\.(ya?ml|txt|html|j2|jinja2?|q|pig|ps1|py|hcl|tpl)$/;

export function argument(file: DagFile, arg: Arg, slot: Slot): Py {
  return literal<ArgLeaf>(arg, file.use, (part) => {
    if (isArgLeaf(part) && part === slot.script) return leaf(file, part, { ...slot, language: "shell" });
    if (isArgLeaf(part))
      return leaf(file, part, { ...slot, isOptional: slot.isOptional && isFieldOf(arg, part) });
    return typeof part === "string" ? text(file, part, slot) : undefined;
  });
}

function isFieldOf(arg: Arg, part: Arg): boolean {
  return typeof arg === "object" && arg !== null && Object.values(arg).includes(part);
}

function text(file: DagFile, value: string, slot: Slot): Py {
  // Another's operator reads a template file by the author's name for it, as it does in dagfleet.
  if (slot.wantsText === true && !slot.isData && !/[{\r\n]/.test(value)) {
    const isFile = slot.extensions?.some((extension) => value.endsWith(extension));
    return isFile ? leaf(file, { $: "template", source: value }, slot) : str(value);
  }
  const isRead =
    JINJA_READS.test(value) ||
    (slot.wantsText === true && FILE_NAME.test(value)) ||
    (file.dag.templates.native && /^\s*([-+.\d[{("']|True|False|None|[bru]+["'])/i.test(value));
  if (!slot.isRendered || !isRead) return str(value);
  if (slot.wantsText !== "only") return call(file.support("Text"), [str(value)]);
  return JINJA_READS.test(value) ? notAtParse(file, slot, "Text that Jinja would change") : str(value);
}

function leaf(file: DagFile, arg: ArgLeaf, slot: Slot): Py {
  if (arg.$ === "object") return object(file, arg, slot);
  if (arg.$ === "callable") {
    const { callable } = arg;
    const isLater = slot.isRendered && !slot.wantsText && callable.runtime === "python";
    return isLater
      ? later(file, "load", file.reference(callable, slot.where))
      : file.loaded(callable, slot.where);
  }
  if (arg.$ === "template") {
    const asData = (value: Value): Py => argument(file, value, { ...slot, isData: true });
    return slot.isRendered ? renderedTemplate(file, arg, slot, asData) : fixedTemplate(file, arg, slot);
  }
  if (!slot.isRendered || (slot.wantsText === "only" && arg.$ !== "output"))
    return notAtParse(file, slot, arg.$ === "variable" ? "A variable" : "A task's result");
  switch (arg.$) {
    case "output":
      return output(file, arg, slot);
    case "lanes":
      return streamed(file, arg.stream, `${file.variable(arg.group)}.report`);
    case "variable": {
      const otherwise = arg.otherwise === undefined ? undefined : argument(file, arg.otherwise, slot);
      const omit = otherwise === undefined && slot.isOptional ? "True" : undefined;
      return call(file.support("Variable"), [str(arg.name)], { otherwise, omit });
    }
  }
}

/** One of the support package's functions, applied when the task starts. */
export function later(file: DagFile, name: string, ...args: Py[]): Py {
  return call(file.support("Later"), [file.support(name), ...args]);
}

function streamed(file: DagFile, isStream: boolean | undefined, items: Py): Py {
  return isStream ? later(file, "Stream", items) : items;
}

/** A mapped TaskFlow task's variable holds its output, and any other task's holds its operator. */
export function outputOf(file: DagFile, task: Task): string {
  return file.variable(task.id) + (isDecorated(task) ? "" : ".output");
}

/** Whether it is made by one of Airflow's own decorators. */
export function isDecorated({ operator, taskflow, expansion, decorator }: Task): boolean {
  const canBe = ["call", "branch", "short_circuit", "sensor"].includes(operator);
  return (
    !decorator && (operator === "bash_function" || (canBe && taskflow === true && expansion !== undefined))
  );
}

function output(file: DagFile, { task: id, key, stream }: OutputArg, { task, language }: Slot): Py {
  const producer = file.tasks.get(id) as Task;
  // A function's task learns that it has several outputs only as it runs, which Airflow's reference cannot know.
  const isKeyOfFunction = key !== undefined && producer.callable !== undefined;
  const isAirflows =
    producer.inLanes === task?.inLanes && !isKeyOfFunction && !(file.airflow === 2 && language === "shell");
  const own = isAirflows
    ? outputOf(file, producer) + (key === undefined ? "" : `[${str(key)}]`)
    : call(file.support("Output"), [str(id), ...(key === undefined ? [] : [str(key)])]);
  return streamed(file, stream, own);
}

function object(file: DagFile, arg: ObjectArg, slot: Slot): Py {
  const needsRun = leavesOf(arg).some(({ $ }) => $ !== "object" && $ !== "callable" && $ !== "template");
  const isLater = slot.isRendered && (!slot.wantsText || needsRun || arg.type === "json.dumps");
  // Airflow renders the template fields of an object that it is given, so no row may put Jinja there.
  const inner: Slot = isLater
    ? { where: slot.where, task: slot.task, isRendered: true }
    : { ...slot, language: undefined, wantsText: slot.isRendered ? "only" : undefined };
  const args = arg.args.map((part) => argument(file, part, inner));
  const kwargs = Object.fromEntries(
    Object.entries(arg.kwargs).map(([name, part]) => [name, argument(file, part, inner)]),
  );
  if (isLater) return later(file, "build", str(arg.type), list(args), record(kwargs));
  return call(file.loaded({ runtime: "python", path: arg.type }, slot.where), args, kwargs);
}
