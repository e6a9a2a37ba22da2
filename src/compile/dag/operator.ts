import { closest } from "fastest-levenshtein";
import type { Callable } from "../../model/arg.js";
import { didYouMean, nearest } from "../../model/suggest.js";
import { OPERATORS } from "../../operators/index.js";
import type { OperatorSignature } from "../../operators/signature.js";
import {
  currentOperatorPath,
  decoratorName,
  isGoneFromAirflow,
  isImportable,
  NEIGHBOUR_CLASSES,
  splitPath,
} from "../dag-factory/import-paths.js";
import type { Fields } from "../keys/fields.js";
import { isImportPath, readCallable, readCode, readNamedCallable } from "../read/code.js";
import type { Field, Pass } from "../scope.js";
import { isNull } from "../yaml/index.js";
import type { Item } from "./layout.js";

/** What a task runs. */
export interface Work {
  /** One of our short names, or an import path. */
  readonly operator: string;
  /** Absent for an operator or a decorator that is not ours. */
  readonly signature?: OperatorSignature;
  readonly isDecorator?: true;
}

const BY_NAME = new Map(OPERATORS.map((signature) => [signature.name, signature]));
const BY_CLASS = new Map(
  OPERATORS.flatMap((one) => (one.airflowClass ? [[one.airflowClass, one] as const] : [])),
);
const BY_DECORATOR = new Map(
  OPERATORS.flatMap((one) => (one.decorator ? [[one.decorator, one] as const] : [])),
);

export function givenField(fields: Fields, name: string): Field | undefined {
  const field = fields.get(name);
  return field && !isNull(field.value) ? field : undefined;
}

/** Undefined when that is at fault, which is reported, or is a row's choice that this pass does not have. */
export function readWork(task: Item, fields: Fields, pass: Pass): Work | undefined {
  const [operator, decorator] = [givenField(fields, "operator"), givenField(fields, "decorator")];
  if (operator && decorator) pass.warning(decorator.key, '"decorator" is ignored beside "operator".');
  if (operator) return readOperator(operator, fields);
  if (decorator) return readDecorator(decorator);
  const short = ["call", "run"].find((name) => givenField(fields, name));
  if (short) return { operator: short, signature: BY_NAME.get(short) };
  const meant = [...fields.values()].find(({ name }) =>
    nearest(name, ["run", "call", "operator", "decorator"]),
  );
  const hint = meant ? `See "${meant.name}".` : undefined;
  return pass.error(
    task.at,
    `Task "${task.name}" has nothing to do: it needs run, call, operator or decorator.`,
    hint,
  );
}

function readOperator(field: Field, fields: Fields): Work | undefined {
  const { pass } = field.scope;
  const written = readCode(field);
  if (written === undefined) return undefined;
  const lacking = (signature?: OperatorSignature) =>
    signature?.lacks?.map((name) => givenField(fields, name)).find(Boolean);
  if (!isImportPath(written)) {
    const work = shortNamed(written, field);
    const lack = lacking(work?.signature);
    if (!lack) return work;
    const hint = `Airflow's own class has it: write ${work?.signature?.airflowClass}.`;
    return pass.error(lack.key, `The ${work?.operator} operator has no argument "${lack.name}".`, hint);
  }
  const path = currentOperatorPath(written);
  if (isGoneFromAirflow(written) && path !== written) {
    const details = { hint: `Write ${path}.`, differs: true } as const;
    pass.diagnostics.warning(
      field.value,
      `${written} is an old import path of ${path}, and is honoured.`,
      details,
    );
  }
  const signature = BY_CLASS.get(path);
  if (signature) return lacking(signature) ? { operator: path } : { operator: signature.name, signature };
  const meant = operatorMeantBy(path);
  if (meant) return pass.error(field.value, `There is no operator ${written}. Did you mean ${meant}?`);
  return { operator: path };
}

function shortNamed(name: string, { value, scope: { pass } }: Field): Work | undefined {
  pass.isOursAlone = true;
  const signature = BY_NAME.get(name.toLowerCase());
  if (signature) return { operator: signature.name, signature };
  const byClass = [...BY_CLASS].find(([path]) => splitPath(path)[1] === name)?.[1];
  const hint = `Write an import path, or one of ${[...BY_NAME.keys()].join(", ")}.`;
  const suggestion = byClass ? ` Did you mean "${byClass.name}"?` : didYouMean(name, BY_NAME.keys());
  return pass.error(value, `There is no operator ${JSON.stringify(name)}.${suggestion}`, hint);
}

/** The operator of ours that a path is a slip of. We know every class of the standard provider's modules. */
function operatorMeantBy(path: string): string | undefined {
  const [module, name] = splitPath(path);
  if (!path.startsWith("airflow.") || NEIGHBOUR_CLASSES.has(name)) return undefined;
  const ours = [...BY_CLASS.keys()];
  const neighbours = ours.filter((one) => splitPath(one)[0] === module);
  const isStandard = /^airflow\.(providers\.standard|operators|sensors)\./.test(path);
  if (neighbours.length > 0)
    return nearest(path, neighbours) ?? (isStandard ? closest(path, neighbours) : undefined);
  return isStandard ? ours.find((one) => splitPath(one)[1] === name) : undefined;
}

function readDecorator(field: Field): Work | undefined {
  const { pass } = field.scope;
  const path = readCode(field);
  if (path === undefined) return undefined;
  const name = decoratorName(path);
  const signature = name === undefined ? undefined : BY_DECORATOR.get(name);
  if (signature) {
    if (!isImportable(path)) pass.differs(field.value, `dag-factory cannot import ${path}.`);
    return { operator: signature.name, signature, isDecorator: true };
  }
  const meant =
    nearest(path, ["airflow.sdk.task", "airflow.decorators.task"]) ??
    (name && nearest(name, BY_DECORATOR.keys()));
  if (!meant && isImportPath(path)) return { operator: path, isDecorator: true };
  return pass.error(
    field.value,
    `There is no decorator ${JSON.stringify(path)}.${meant ? ` Did you mean "${meant}"?` : ""}`,
  );
}

/** The task's function, by whichever key names it. */
export function readFunction(task: Item, work: Work, fields: Fields, pass: Pass): Callable | undefined {
  const [call, python] = [givenField(fields, "call"), givenField(fields, "python_callable")];
  const given = call ?? python ?? fields.get("python_callable_name") ?? fields.get("python_callable_file");
  if (call && python) pass.error(python.key, '"call" and "python_callable" both name the function.');
  if (!given) {
    if (!work.signature?.needsCallable && !work.isDecorator) return undefined;
    return pass.error(task.at, `Task "${task.name}" needs a function: give it "call" or "python_callable".`);
  }
  if (work.signature?.needsCallable === false) {
    return pass.error(given.key, `The ${work.operator} operator takes no function.`);
  }
  return call || python ? readCallable(given) : readNamedCallable(fields, "python_callable");
}
