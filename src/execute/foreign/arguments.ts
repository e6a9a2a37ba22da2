import { type Arg, type ArgLeaf, isArgLeaf, leavesOf, type TemplateArg } from "../../model/arg.js";
import type { Attempt } from "../../model/attempt.js";
import { UserError } from "../../model/user-error.js";
import { entriesOf, itemsOf, mappingOf, mergeMappings, tagOf, type Value } from "../../model/value.js";
import {
  chosenByRow,
  classArguments,
  describeRowChoice,
  MAY_BE_CODE,
} from "../../operators/foreign/arguments.js";
import { type Language, languageOf, shellScriptIn } from "../../operators/foreign/languages.js";
import type {
  OperatorArguments,
  OperatorRequest,
  OperatorShape,
  OwnText,
} from "../../operators/foreign/protocol.js";
import { downstreamOf } from "../../operators/foreign/verdict.js";
import type { Resolved, ResolvedLeaf } from "../../runtime/protocol.js";
import type { Args, Arguments } from "../arguments.js";
import type { Plan } from "../plan.js";
import type { Sources } from "../sources.js";

/** A brace at the end could join one of the class's own. */
const TEMPLATE_TAG = /\{([{%#]|$)/;
const PLAIN_WORD = /^(?!.*--)[\p{L}\p{M}\p{N}_@%+=:,./-]*$/u;

/** Fills in the arguments of an operator that is not ours, once its process has said what its class is like. */
export class ForeignArguments {
  readonly resolved: Record<string, Resolved> = {};
  #shape: OperatorShape | undefined;
  #args: Args<Arg> = {};
  /** Text from rows, conf and outputs that the class was given as it is, and the argument that held it. */
  readonly #outside = new Map<string, string>();
  /** What the template fields were given. */
  readonly #finished: string[] = [];
  /** An outside value that looks like a template is among the arguments. */
  #isGivenTag = false;
  /** One is in the context, or has been read through it. */
  #mayReadTag: boolean;

  constructor(
    private readonly plan: Plan,
    private readonly attempt: Attempt,
    private readonly args: Arguments,
    private readonly sources: Sources,
  ) {
    const { conf, dag } = plan.run;
    this.#mayReadTag = holdsTag([conf, dag.fleet?.row, attempt.rows]);
  }

  answer(request: OperatorRequest): Promise<OperatorArguments | Value> {
    return request.for === "arguments" ? this.#fillIn(request.shape) : this.#renderOwn(request);
  }

  /** For an output, a variable or a connection that the class has read for itself. */
  noteRead(data: unknown): void {
    this.#mayReadTag ||= holdsTag(data);
  }

  async #fillIn(shape: OperatorShape): Promise<OperatorArguments> {
    const { plan, attempt } = this;
    const choice = chosenByRow(plan.task, shape);
    if (choice !== undefined) throw new UserError(describeRowChoice(choice));
    const own = classArguments(plan.task, shape);
    const item = attempt.item ?? {};
    const mapped: Args<Arg> = plan.task.decorator
      ? { op_kwargs: item }
      : Object.fromEntries(entriesOf<ArgLeaf>(item) ?? []);
    this.#shape = shape;
    this.#args = { ...own, ...mapped };
    const written = new Set(textsIn([own, plan.task.expansion]));
    for (const [name, arg] of Object.entries(own)) await this.#add(name, arg, written);
    for (const [name, arg] of Object.entries(mapped)) await this.#add(name, arg, written);
    const rendered = shape.templateFields.filter((name) => Object.hasOwn(this.resolved, name));
    for (const text of textsIn(rendered.map((name) => this.resolved[name]))) this.#finished.push(text);
    return {
      arguments: mappingOf<ResolvedLeaf>(Object.entries(this.resolved)),
      rendered,
      keepsOutput: plan.task.keepsOutput,
      downstream: shape.classes.includes("SkipMixin") ? downstreamOf(plan) : {},
      firstStarted: attempt.postponed?.since,
    };
  }

  /** `written` is the author's text. Any other that is bare came from outside, by way of a mapped item. */
  async #add(name: string, arg: Arg, written: ReadonlySet<string>): Promise<void> {
    const isTemplated = this.#class.templateFields.includes(name);
    const outside = textsIn(arg).filter((text) => !written.has(text));
    if (this.#isMappedOverRow(name) && outside.some((text) => !PLAIN_WORD.test(text)))
      throw new UserError(`"${name}" is code, so each item that a row gives for it must be a plain word`);
    for (const leaf of leavesOf(arg))
      if (leaf.$ === "output" || leaf.$ === "lanes")
        for (const text of textsIn(await this.args.fill(name, leaf, unreachable))) outside.push(text);
    for (const text of outside) this.#noteOutside(text, name);
    const value = await this.args.fill(name, isTemplated ? this.#withFiles(arg, written) : arg, (template) =>
      this.#renderGiven(name, template, isTemplated),
    );
    if (value === undefined) return;
    const under = this.plan.task.decorator && name === "op_kwargs" ? this.resolved[name] : undefined;
    this.resolved[name] = under === undefined ? value : mergeMappings<ResolvedLeaf>(under, value);
  }

  /** For code that the compiler could not tell by its name, and so has not held to an enum. */
  #isMappedOverRow(name: string): boolean {
    const { expansion } = this.plan.task;
    const items = expansion?.kind === "product" && expansion.inputs.find(([input]) => input === name)?.[1];
    return (
      tagOf(items) === "template" &&
      !MAY_BE_CODE.test(name) &&
      isCode(languageOf(name, this.#class, this.#args))
    );
  }

  /** The compiler could not tell that the name of a file is a template. */
  #withFiles(arg: Arg, written: ReadonlySet<string>): Arg {
    if (typeof arg === "string")
      return written.has(arg) && this.#namesFile(arg) ? { $: "template", source: arg } : arg;
    if (Array.isArray(arg)) return arg.map((item) => this.#withFiles(item, written));
    const entries = entriesOf<ArgLeaf>(arg);
    return entries
      ? mappingOf<ArgLeaf>(entries.map(([key, each]) => [key, this.#withFiles(each, written)]))
      : arg;
  }

  async #renderGiven(name: string, given: TemplateArg, isTemplated: boolean): Promise<Value> {
    const templates = await this.args.templates();
    const template: TemplateArg = isTemplated
      ? templates.orFile(given, this.#extensions)
      : { ...given, jinja: false };
    const language =
      given === shellScriptIn(this.#args) ? "command" : languageOf(name, this.#class, this.#args);
    const outside = await templates.outsideTexts(template, language === "command");
    this.#isGivenTag ||= holdsTag(outside);
    const value = await this.#render(template, language);
    // A whole list or mapping from outside may be pasted a part at a time.
    const parts = outside.length > 0 && typeof value !== "string" ? textsIn(value) : [];
    if (language === undefined) for (const text of [...outside, ...parts]) this.#noteOutside(text, name);
    return value;
  }

  /** A class may build a field from its arguments, and we cannot tell which part of it is then whose. */
  async #renderOwn({ field, text, hasContext }: OwnText): Promise<Value> {
    const language = this.#languageOfOwn(field);
    const lower = text.toLowerCase();
    const pasted = [...this.#outside].filter(([value]) => lower.includes(value.toLowerCase()));
    const [, unsafe] = pasted.find(([value]) => !PLAIN_WORD.test(value)) ?? [];
    if (unsafe !== undefined && isCode(language)) {
      throw new UserError(
        `The operator pastes "${unsafe}" into its ${field}, where an outside value must be a plain word. If you trust the value, add | safe`,
      );
    }
    const templates = await this.args.templates();
    if (this.#namesFile(text) && pasted.length === 0 && !this.#finished.includes(text))
      return this.#render(templates.orFile({ $: "template", source: text }, this.#extensions), language);
    const tagged = [...this.#finished, ...this.#outside.keys()].filter((each) => /\{[{%#]/.test(each));
    const rest = tagged.reduce((left, each) => left.replaceAll(each, " "), text);
    if (!/\{[{%#]/.test(rest)) return text;
    const isInDoubt = this.#isGivenTag || (hasContext && this.#mayReadTag) || rest !== text;
    if (isInDoubt && !this.#class.defaults.includes(text)) {
      throw new UserError(
        `The operator makes a template of its own for ${field}, and may have put in it an outside value that looks like one`,
      );
    }
    return this.#render(templates.ofText(field, text), language);
  }

  /** Text that belongs to no field is taken for the kind of code that the class runs, if it runs any. */
  #languageOfOwn(field: string): Language | undefined {
    const { templateFields } = this.#class;
    const of = (name: string) => languageOf(name, this.#class, this.#args);
    return templateFields.includes(field) ? of(field) : templateFields.map(of).find(isCode);
  }

  async #render(template: TemplateArg, language: Language | undefined): Promise<Value> {
    const templates = await this.args.templates();
    if (language === undefined) return templates.value(template);
    if (language === "command") return templates.command(template);
    if (language !== "sql") return templates.quoted(template, language);
    const hasParameters = (this.#args.parameters ?? null) !== null;
    return templates.sql(template, await this.#dialect(), hasParameters);
  }

  async #dialect(): Promise<"postgres" | "sqlite" | "other"> {
    const templates = await this.args.templates();
    const ids = Object.entries(this.#args).filter(([name]) => /conn_id$/.test(name) && !/^aws_/.test(name));
    const types = new Set<string | undefined>();
    for (const [name, arg] of ids) {
      const id = await this.args.fill(name, arg, (template) => templates.value(template));
      types.add((await this.sources.connection(String(id)))?.type);
    }
    const [type] = types;
    return types.size === 1 && (type === "postgres" || type === "sqlite") ? type : "other";
  }

  #noteOutside(text: string, argument: string): void {
    if (text.trim() !== "") this.#outside.set(text.trim(), argument);
    this.#isGivenTag ||= TEMPLATE_TAG.test(text);
  }

  #namesFile(text: string): boolean {
    return this.#extensions.some((extension) => text.endsWith(extension));
  }

  /** `templates_exts` is how the Python operators are given theirs. */
  get #extensions(): readonly string[] {
    const listed = itemsOf<ArgLeaf>(this.#args.templates_exts ?? null);
    return listed?.filter((each) => typeof each === "string") ?? this.#class.templateExtensions;
  }

  get #class(): OperatorShape {
    return this.#shape as OperatorShape;
  }
}

function isCode(language: Language | undefined): boolean {
  return language === "command" || language === "sql";
}

function unreachable(): never {
  throw new Error("A reference holds no template");
}

function holdsTag(data: unknown): boolean {
  return textsIn(data).some((text) => TEMPLATE_TAG.test(text));
}

/** Every string, the keys of mappings among them, but for those of what is yet to be filled in. */
function textsIn(data: unknown, found: string[] = []): string[] {
  if (typeof data === "string") found.push(data);
  if (typeof data !== "object" || data === null || isArgLeaf(data as Arg)) return found;
  for (const [key, part] of Object.entries(data)) {
    if (/[^\w$]/.test(key)) found.push(key);
    if (key !== "$") textsIn(part, found);
  }
  return found;
}
