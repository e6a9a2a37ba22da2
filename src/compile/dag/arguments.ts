import { type Arg, isArgLeaf } from "../../model/arg.js";
import { didYouMean } from "../../model/suggest.js";
import { entriesOf, fieldOf, mappingOf, mergeMappings, tagOf } from "../../model/value.js";
import type { OperatorSignature, Parameter } from "../../operators/signature.js";
import { OBSOLETE_TASK_KEY } from "../dag-factory/old-keys.js";
import {
  readForeignArgument,
  readFunctionArgument,
  readVariableArguments,
} from "../dag-factory/operator-arguments.js";
import { type Fields, reportUnknownKey } from "../keys/fields.js";
import { Vocabulary } from "../keys/spelling.js";
import { TASK_KEYS } from "../keys/task.js";
import { TASK_VOCABULARY } from "../keys/vocabularies.js";
import { type ArgMode, readArgMapping } from "../read/arg.js";
import { readItems, readText } from "../read/basic.js";
import type { Field, Scope } from "../scope.js";
import type { Item } from "./layout.js";
import type { Links, ReadThere } from "./links.js";
import type { Work } from "./operator.js";
import { isCode, readParameter } from "./parameter.js";

const ANY_MAPPING: Parameter = { type: "mapping", templated: true };
const ANY_LIST: Parameter = { type: "list", templated: true };
/** A short name that is close to one of our keys, such as `param`, is more likely an argument than a slip. */
const SHORTEST_SLIP = 6;

/** Reads one task's arguments, wherever its config puts them. */
export class Arguments {
  readonly values: Record<string, Arg> = {};
  /** Where each of the operator's arguments is written. */
  readonly given = new Map<string, Field>();

  constructor(
    private readonly task: Item,
    readonly work: Work,
    private readonly fields: Fields,
    private readonly scope: Scope,
    private readonly links: Links,
  ) {}

  mode(readThere?: ReadThere): ArgMode {
    const { task, links, scope, fields, work } = this;
    return {
      jinja: (scope.pass.native || fields.has("templates_exts")) && work.signature ? "always" : true,
      ...(!work.signature && { keepsRows: true }),
      runsIn: scope,
      reference: (text, depth) => links.reference(task, text, depth === 0 ? readThere : undefined),
    };
  }

  parameterNamed(name: string): Parameter | undefined {
    const parameters = this.work.signature?.parameters;
    return parameters && Object.hasOwn(parameters, name) ? parameters[name] : undefined;
  }

  /** The value of one of the operator's arguments, with no effect on `values`. */
  read(field: Field, mode = this.mode(), depth = 0): Arg | undefined {
    const parameter = this.parameterNamed(field.name);
    if (parameter) return readParameter(field, parameter, mode, depth);
    if (!this.work.signature) return readForeignArgument(field, this.work.operator, this.fields, mode, depth);
    const names = Object.keys(this.work.signature.parameters);
    const message = `The ${this.work.operator} operator has no argument "${field.name}".${didYouMean(field.name, names)}`;
    return this.scope.pass.error(field.key, message);
  }

  /** Takes the keys of a task that are not task keys. */
  addKeys(keys: readonly Field[]): void {
    const forFunction: Field[] = [];
    for (const field of keys) {
      if (field.name === OBSOLETE_TASK_KEY)
        this.scope.pass.differs(field.key, `Airflow 3 refuses "${field.name}".`);
      else if (this.parameterNamed(field.name)) this.add(field);
      else if (this.work.isDecorator) forFunction.push(this.#warnOfSlip(field));
      else if (!this.#addFunctionKey(field)) this.#addOther(field);
    }
    if (forFunction[0] && this.fields.has("expand")) {
      this.scope.pass.differs(
        forFunction[0].key,
        'Beside "expand", dag-factory passes on only what is under "partial".',
      );
    }
    this.addForFunction(forFunction);
  }

  add(field: Field): void {
    const first = this.given.get(field.name);
    if (first)
      this.scope.pass.error(field.key, `"${field.key.text}" and "${first.key.text}" give the same argument.`);
    this.#set(field, this.read(field));
  }

  /** `run` is the operator's command, whatever that is called. */
  addCommand(run: Field): void {
    const name = Object.entries(this.work.signature?.parameters ?? {}).find(([, one]) => isCode(one))?.[0];
    if (name === undefined)
      this.scope.pass.error(run.key, `The ${this.work.operator} operator has no command to run.`);
    else if (this.given.has(name))
      this.scope.pass.error(run.key, `"run" and "${name}" give the same argument.`);
    else this.#set({ ...run, name }, readParameter(run, { type: "command", templated: true }, this.mode()));
  }

  /** `args`: a mapping of the function's arguments, or a list of them. */
  addArgs(args: Field): void {
    const isList = args.value.kind === "list";
    const value = readParameter(args, isList ? ANY_LIST : ANY_MAPPING, this.mode());
    if (isList && this.given.has("op_args"))
      this.scope.pass.error(args.key, '"args" and "op_args" give the same argument.');
    if (isList) this.#set({ ...args, name: "op_args" }, value);
    else if (value !== undefined) this.#addKwargs(value, args);
  }

  addForFunction(fields: readonly Field[]): void {
    if (fields[0]) this.#addKwargs(readArgMapping(fields, this.mode("plus")), fields[0]);
  }

  addVariables(field: Field | undefined): void {
    for (const { at, attribute, variable } of readVariableArguments(field)) {
      const isForFunction = this.work.isDecorator && !this.parameterNamed(attribute);
      const otherwise = isForFunction
        ? fieldOf(this.values.op_kwargs ?? null, attribute)
        : fieldOf(this.values, attribute);
      const arg = { $: "variable", name: variable, ...(otherwise !== undefined && { otherwise }) } as Arg;
      if (
        TASK_VOCABULARY.has(attribute) ||
        (!isForFunction && this.work.signature && !this.parameterNamed(attribute))
      ) {
        this.scope.pass.error(
          at.value,
          `A variable can give an argument of the task, and "${attribute}" is none.`,
        );
      } else if (isForFunction)
        this.values.op_kwargs = mergeMappings(this.values.op_kwargs ?? {}, mappingOf([[attribute, arg]]));
      else this.#set({ ...at, name: attribute }, arg);
    }
  }

  markStreamed(field: Field | undefined): void {
    for (const item of readItems(field)) {
      const name = readText(item);
      if (name === undefined) continue;
      const kwargs = this.values.op_kwargs ?? {};
      const arg = fieldOf(kwargs, name) as Arg | undefined;
      if (arg !== undefined && isArgLeaf(arg) && (arg.$ === "output" || arg.$ === "lanes")) {
        this.values.op_kwargs = mergeMappings(kwargs, mappingOf([[name, { ...arg, stream: true }]])) as Arg;
      } else if (!this.scope.pass.isPartial) {
        this.scope.pass.error(
          item.value,
          `"${name}" must be an argument of the function that is a whole +task or +group.`,
        );
      }
    }
  }

  #set(field: Field, value: Arg | undefined): void {
    this.given.set(field.name, field);
    if (value !== undefined)
      Object.defineProperty(this.values, field.name, { value, enumerable: true, writable: true });
  }

  #addKwargs(kwargs: Arg, at: Field): void {
    const earlier = this.values.op_kwargs;
    if (earlier === undefined) return void this.#set({ ...at, name: "op_kwargs" }, kwargs);
    const twice = entriesOf(kwargs)?.find(([name]) => fieldOf(earlier, String(name)) !== undefined);
    if (twice) this.scope.pass.error(at.key, `The function gets "${String(twice[0])}" twice.`);
    else if ([earlier, kwargs].some((part) => tagOf(part) !== undefined && tagOf(part) !== "dict")) {
      this.scope.pass.error(
        at.key,
        "The function's arguments are given as a whole, so no more can be added.",
      );
    } else this.values.op_kwargs = mergeMappings(earlier, kwargs) as Arg;
  }

  #addFunctionKey(field: Field): boolean {
    const [name, value = null] = readFunctionArgument(field, this.fields) ?? [];
    if (name === undefined || (this.work.signature && !this.parameterNamed(name))) return false;
    this.#set({ ...field, name }, value);
    return true;
  }

  #addOther(field: Field): void {
    const { signature, operator } = this.work;
    const lower = field.name.toLowerCase();
    if (!signature) this.add(this.#warnOfSlip(field));
    else if (this.parameterNamed(lower)) {
      this.scope.pass.differs(field.key, `dag-factory knows "${field.name}" only as "${lower}".`);
      this.add({ ...field, name: lower });
    } else {
      const hint = signature.needsCallable ? 'Arguments for the function go under "args".' : undefined;
      reportUnknownKey(field, vocabularyOf(signature), `a ${operator} task`, hint);
    }
  }

  #warnOfSlip(field: Field): Field {
    const { name, key } = field;
    const meant =
      name.length >= SHORTEST_SLIP && !TASK_VOCABULARY.has(name) && TASK_VOCABULARY.nearMiss(name);
    const receiver = this.work.isDecorator ? "function" : "operator";
    if (meant)
      this.scope.pass.warning(key, `"${name}" is passed to the ${receiver}. Did you mean "${meant}"?`);
    return field;
  }
}

function vocabularyOf({ parameters }: OperatorSignature): Vocabulary {
  return new Vocabulary([...Object.keys(parameters), ...Object.keys(TASK_KEYS)]);
}
