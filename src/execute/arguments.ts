import { type Arg, type ArgLeaf, isArgLeaf, leavesOf, type TemplateArg } from "../model/arg.js";
import { type Attempt, RETURN_VALUE } from "../model/attempt.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, mappingOf, mergeMappings, tagOf, type Value } from "../model/value.js";
import { locate, type Resolved, type ResolvedLeaf } from "../runtime/protocol.js";
import type { WorkerOptions } from "./executor.js";
import type { Plan } from "./plan.js";
import type { Sources } from "./sources.js";
import type { Templates } from "./templates.js";

export type Args<Each> = Readonly<Record<string, Each>>;
type Render = (template: TemplateArg) => Promise<Value>;

const FUNCTION_ARGUMENTS = new Set(["op_args", "op_kwargs", "templates_dict"]);
/** Loaded with the first template, which many runs never have. */
let templatesModule: Promise<typeof import("./templates.js")> | undefined;

/** Fills in one attempt's arguments. */
export class Arguments {
  #templates: Templates | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly attempt: Attempt,
    private readonly sources: Sources,
    private readonly options: WorkerOptions,
  ) {}

  /** The arguments, if there is nothing in them to fill in. */
  ready(): Args<Resolved> | undefined {
    const isReady = this.plan.argLeaves.length === 0 && leavesOf(this.attempt.item ?? null).length === 0;
    return isReady ? (this.#withItem(this.plan.task.args) as Args<Resolved>) : undefined;
  }

  async resolve(): Promise<Args<Resolved>> {
    const { task } = this.plan;
    const { item } = this.attempt;
    // The item cannot be laid over `op_kwargs` that are a reference until that is filled in.
    const isLater = task.taskflow && item !== undefined && isArgLeaf(task.args.op_kwargs ?? null);
    const args = isLater ? task.args : this.#withItem(task.args);
    const resolved: Record<string, Resolved> = {};
    for (const [name, arg] of Object.entries(args)) {
      const isHook = this.plan.operator?.parameters[name]?.type === "function";
      const value = isHook
        ? (arg as Resolved)
        : await this.#resolve(arg, this.#rendererOf(name, args)).catch(naming(name));
      if (value !== undefined) resolved[name] = value;
    }
    if (isLater) {
      const over = await this.#resolve(item, this.#rendererOf("op_kwargs", args));
      resolved.op_kwargs = mergeMappings<ResolvedLeaf>(resolved.op_kwargs ?? null, over ?? null);
    }
    return resolved;
  }

  /** One argument of an operator that is not ours. Undefined for a variable that is not set. */
  fill(name: string, arg: Arg, render: Render): Promise<Resolved | undefined> {
    return this.#resolve(arg, render).catch(naming(name));
  }

  /** The params, with the run's conf laid over them. */
  async params(): Promise<Value> {
    const { params, run } = this.plan;
    const merged = mergeMappings<ArgLeaf>(mappingOf<ArgLeaf>(Object.entries(params)), run.conf);
    return (await this.#resolve(merged, this.#rendererOf("params", {})).catch(naming("params"))) as Value;
  }

  async templates(): Promise<Templates> {
    templatesModule ??= import("./templates.js");
    const { Templates } = await templatesModule;
    const { plan, attempt } = this;
    this.#templates ??= new Templates(
      plan,
      attempt,
      this.#withItem(plan.task.args),
      this.sources,
      this.options,
    );
    return this.#templates;
  }

  #withItem(args: Args<Arg>): Args<Arg> {
    const { item } = this.attempt;
    if (item === undefined) return args;
    if (!this.plan.task.taskflow) return { ...args, ...Object.fromEntries(entriesOf<ArgLeaf>(item) ?? []) };
    return { ...args, op_kwargs: args.op_kwargs ? mergeMappings<ArgLeaf>(args.op_kwargs, item) : item };
  }

  #rendererOf(name: string, args: Args<Arg>): Render {
    const { operator } = this.plan;
    const parameter = operator?.parameters[name];
    if (parameter?.type === "sql") return (arg) => this.#sql(arg, args);
    const isCommand = parameter?.type === "command";
    const quoting = parameter?.quoting?.(args);
    const listed = FUNCTION_ARGUMENTS.has(name) ? itemsOf<ArgLeaf>(args.templates_exts ?? null) : undefined;
    const extensions = isCommand
      ? operator?.commandFiles
      : listed?.filter((each) => typeof each === "string");
    return async (arg) => {
      const templates = this.#templates ?? (await this.templates());
      const template = templates.orFile(arg, extensions);
      if (quoting) return templates.quoted(template, quoting);
      return isCommand ? templates.command(template) : templates.value(template);
    };
  }

  /** How a value is quoted depends on the database, and so on the connection. */
  async #sql(arg: TemplateArg, args: Args<Arg>): Promise<string> {
    const { operator } = this.plan;
    const ids = Object.entries(args).filter(([name]) => name.endsWith("conn_id") || name === "parameters");
    const known = Object.fromEntries(await this.#entries(ids, this.#rendererOf("conn_id", args)));
    const { type } = (await this.sources.connection(operator?.connectionId?.(known) ?? "")) ?? {};
    const dialect = type === "postgres" || type === "sqlite" ? type : undefined;
    const templates = await this.templates();
    const hasParameters = (known.parameters ?? null) !== null;
    return templates.sql(templates.orFile(arg, operator?.commandFiles), dialect, hasParameters);
  }

  /** Undefined for a variable that is not set, which is left out of whatever holds it. */
  async #resolve(arg: Arg, render: Render): Promise<Resolved | undefined> {
    if (isArgLeaf(arg)) return this.#leaf(arg, render);
    if (leavesOf(arg).length === 0) return arg as Value;
    const entries = entriesOf<ArgLeaf>(arg);
    if (entries) return mappingOf<ResolvedLeaf>(await this.#entries(entries, render));
    const items = await this.#items(itemsOf<ArgLeaf>(arg) ?? [], render);
    return Array.isArray(arg) ? items : { $: tagOf(arg) as "tuple" | "set", v: items };
  }

  async #entries<Key>(entries: readonly (readonly [Key, Arg])[], render: Render): Promise<[Key, Resolved][]> {
    const resolved: [Key, Resolved][] = [];
    for (const [key, arg] of entries) {
      const value = await this.#resolve(arg, render);
      if (value !== undefined) resolved.push([key, value]);
    }
    return resolved;
  }

  async #items(items: readonly Arg[], render: Render): Promise<Resolved[]> {
    return (await this.#entries([...items.entries()], render)).map(([, value]) => value);
  }

  async #leaf(leaf: ArgLeaf, render: Render): Promise<Resolved | undefined> {
    switch (leaf.$) {
      case "template":
        return render(leaf);
      case "output":
        if (!leaf.stream) return this.sources.reference(leaf);
        return { $: "stream", source: { task: leaf.task, key: leaf.key ?? RETURN_VALUE } };
      case "lanes":
        return leaf.stream ? { $: "stream", source: { group: leaf.group } } : this.sources.lanes(leaf.group);
      case "variable": {
        const text = await this.sources.variable(leaf.name);
        return text ?? (leaf.otherwise === undefined ? undefined : this.#resolve(leaf.otherwise, render));
      }
      case "callable":
        this.#mustBePython("A function");
        return { ...leaf, callable: locate(leaf.callable, this.options.dagsFolder) };
      case "object": {
        this.#mustBePython(`An object of type ${leaf.type}`);
        const kwargs = Object.fromEntries(await this.#entries(Object.entries(leaf.kwargs), render));
        return { ...leaf, args: await this.#items(leaf.args, render), kwargs };
      }
    }
  }

  #mustBePython(what: string): void {
    const { task, operator } = this.plan;
    if (task.callable?.runtime === "python" || operator === undefined) return;
    throw new UserError(`${what} can be given only to a Python function`);
  }
}

function naming(argument: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof UserError ? new UserError(`In ${argument}: ${error.message}`) : error;
  };
}
