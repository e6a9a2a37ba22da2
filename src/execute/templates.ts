import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Arg, TemplateArg } from "../model/arg.js";
import type { Attempt } from "../model/attempt.js";
import { secretsOfVariable } from "../model/sensitive.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import {
  fileTemplate,
  type Lookups,
  outsideTexts,
  type Quoting,
  renderCommand,
  renderQuoted,
  renderSql,
  renderValue,
  type SqlDialect,
  type TaskInputs,
  type TaskScope,
  taskScope,
  valueText,
} from "../template/index.js";
import type { WorkerOptions } from "./executor.js";
import { neighboursOf } from "./neighbours.js";
import type { Plan } from "./plan.js";
import type { Sources } from "./sources.js";

/** Thrown out of a render that needs something from the engine. The render starts again once it is here. */
class Pending {
  constructor(readonly arrival: Promise<unknown>) {}
}

/** Renders one attempt's templates. */
export class Templates {
  readonly #inputs: TaskInputs;
  readonly #folders: readonly string[];
  readonly #texts = new Map<string, string>();
  readonly #fetched = new Map<string, unknown>();

  constructor(
    { run, params }: Plan,
    attempt: Attempt,
    args: Readonly<Record<string, Arg>>,
    sources: Sources,
    { dagsFolder, limits }: WorkerOptions,
  ) {
    const lookups: Lookups = {
      output: (task, key, [mapIndex] = []) =>
        this.#fetch(["output", task, key, mapIndex], async () => {
          const { many, value } = await sources.pull(task, key, mapIndex);
          return many && (value as Value[]).length === 0 ? undefined : value;
        }),
      variable: (name) => this.#fetch(["variable", name], () => sources.variable(name)),
      connection: (id) => this.#fetch(["connection", id], () => sources.connection(id)),
      filled: (name, text) => sources.masker.add(secretsOfVariable(name, text)),
      file: (name) => this.#texts.get(name) ?? this.#read(name),
      previousLogicalDate: () => this.#fetch(["previous"], () => neighboursOf(run)).previousDate,
    };
    this.#inputs = { run, attempt, params, args, env: process.env, lookups, limits };
    this.#folders = run.dag.templates.searchPath.map((folder) => resolve(dagsFolder, folder));
  }

  value(arg: TemplateArg): Promise<Value> {
    return this.#render((scope) => renderValue(arg, scope));
  }

  command(arg: TemplateArg): Promise<string> {
    return this.#render((scope) => renderCommand(arg, scope));
  }

  sql(arg: TemplateArg, dialect: SqlDialect | "other" | undefined, hasParameters: boolean): Promise<string> {
    return this.#render((scope) => renderSql(arg, scope, dialect, hasParameters));
  }

  quoted(arg: TemplateArg, quoting: Quoting): Promise<string> {
    return this.#render((scope) => renderQuoted(arg, scope, quoting));
  }

  outsideTexts(arg: TemplateArg, isCommand: boolean): Promise<string[]> {
    return this.#render((scope) => outsideTexts(arg, scope, isCommand));
  }

  /** The template for text that is no part of the DAG. As in a file, only its Jinja is read. */
  ofText(name: string, text: string): TemplateArg {
    this.#texts.set(`<${name}>`, text);
    return fileTemplate(`<${name}>`);
  }

  /** `map_index_template`, which sees the rendered arguments and the names that the task added to its context. */
  async label(
    source: string,
    args: TaskInputs["args"],
    added?: Readonly<Record<string, Value>>,
  ): Promise<string> {
    const more = { args, added };
    return valueText(await this.#render((scope) => renderValue({ $: "template", source }, scope), more));
  }

  /** As in Airflow, text that ends in one of the extensions is the name of a file that holds the template. */
  orFile(arg: TemplateArg, extensions: readonly string[] = []): TemplateArg {
    const name = arg.source;
    const readsRow = arg.rows && name.includes("${{");
    if (readsRow || arg.jinja === false || !extensions.some((extension) => name.endsWith(extension)))
      return arg;
    // Jinja takes every name as relative to the search path, and none that leaves it.
    const parts = name.split("/").filter((part) => part !== "" && part !== ".");
    const file = parts.join("/");
    if (!parts.includes("..") && this.#read(file) !== undefined) return fileTemplate(file);
    const advice = "If it is not meant as a template file, end it with a space";
    throw new UserError(`There is no template file "${name}" in ${this.#folders.join(" or ")}. ${advice}`);
  }

  async #render<Rendered>(
    render: (scope: TaskScope) => Rendered,
    more?: Partial<TaskInputs>,
  ): Promise<Rendered> {
    for (;;) {
      try {
        return render(taskScope({ ...this.#inputs, ...more }));
      } catch (thrown) {
        if (!(thrown instanceof Pending)) throw thrown;
        await thrown.arrival;
      }
    }
  }

  #fetch<Fetched>(query: readonly unknown[], fetch: () => Promise<Fetched>): Fetched {
    const key = JSON.stringify(query);
    if (this.#fetched.has(key)) return this.#fetched.get(key) as Fetched;
    throw new Pending(fetch().then((fetched) => this.#fetched.set(key, fetched)));
  }

  #read(name: string): string | undefined {
    for (const folder of this.#folders) {
      try {
        return legacyHookDecode(readFileSync(resolve(folder, name)), "utf-8");
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "EACCES") throw new UserError((error as Error).message);
      }
    }
    return undefined;
  }
}
