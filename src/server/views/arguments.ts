import { expansionInputs } from "../../core/graph.js";
import { argumentSets, crossProduct } from "../../core/items.js";
import { neighboursOf } from "../../execute/neighbours.js";
import { Plan } from "../../execute/plan.js";
import {
  type Arg,
  type ArgLeaf,
  describeCallable,
  isArgLeaf,
  leavesOf,
  type TemplateArg,
} from "../../model/arg.js";
import { type Attempt, RETURN_VALUE, type RunInfo } from "../../model/attempt.js";
import { UserError } from "../../model/user-error.js";
import { entriesOf, itemsOf, mappingOf, mergeMappings, type Value } from "../../model/value.js";
import type { Parameter } from "../../operators/signature.js";
import type { Service } from "../../service/service.js";
import {
  renderCommand,
  renderQuoted,
  renderRows,
  renderSql,
  renderValue,
  type TaskInputs,
  taskScope,
} from "../../template/index.js";
import type { TaskArgument } from "../contract/index.js";
import { exact } from "../http/exact-json.js";
import type { FoundInstance } from "./instances.js";
import { lanesAround, StoredInputs } from "./stored-inputs.js";

/** It is rendered on the engine's thread, so it gets less room than in a worker. */
const TEMPLATE_BYTES = 256 * 1024;
const MOST_LOOKUPS = 100;

type Args = Readonly<Record<string, Arg>>;

/** Thrown out of a render that needs an output. The render starts again once it has been read. */
class Pending {
  constructor(readonly arrival: Promise<unknown>) {}
}

/**
 * An instance's arguments, worked out again from what is stored, so that no task pays for them to be kept.
 * This is given no environment, no variable and no file, and so it cannot show one.
 */
export async function argumentsJson(service: Service, found: FoundInstance): Promise<TaskArgument[]> {
  const { report, vertex, record } = found;
  const { dag } = report;
  const lanes = await lanesAround(service, found);
  const outermostFirst = [...lanes].toReversed().map(([{ group }, { row }]) => [group?.lanes.as, row]);
  const rows: Record<string, Value> = Object.fromEntries(outermostFirst);
  const stored = new StoredInputs(service, found, lanes);
  const run: RunInfo = { ...report.run, dag, startedAt: report.run.startedAt ?? service.clock.now() };
  const plan = new Plan(run, vertex.index);
  const listed: TaskArgument[] = [];
  const allRows = { ...(dag.fleet && { [dag.fleet.as]: dag.fleet.row }), ...rows };
  const item = await itemOf(found, stored, allRows).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    listed.push({ name: "expand", value: null, note: error.message });
    return undefined;
  });
  const attempt: Attempt = {
    token: 0,
    runId: run.id,
    task: vertex.index,
    mapIndex: record.mapIndex,
    key: record.key ?? undefined,
    tryNumber: Math.max(1, record.tries),
    maxTries: record.freeTries + (vertex.task.retries ?? 0),
    item,
    rows: lanes.size > 0 ? rows : undefined,
  };
  const { limits } = service.settings;
  const args = withItem(vertex.task.args, item, vertex.task.taskflow);
  const filler = new Filler(stored, {
    ...{ run, attempt, args, params: plan.params, env: {} },
    limits: { ...limits, template_bytes: Math.min(limits.template_bytes, TEMPLATE_BYTES) },
  });
  for (const [name, arg] of Object.entries(args)) {
    const notes = new Set<string>();
    const value = await filler.fill(arg, rendererOf(plan.operator?.parameters[name], args), notes);
    listed.push({ name, value: exact(value), note: [...notes].join("; ") || undefined });
  }
  return listed;
}

async function itemOf(
  { vertex, record }: FoundInstance,
  stored: StoredInputs,
  rows: Record<string, Value>,
): Promise<Arg | undefined> {
  const { expansion } = vertex.task;
  if (!expansion || record.position === null) return undefined;
  const inputs: Arg[] = [];
  for (const input of expansionInputs(vertex)) {
    if (!isArgLeaf(input)) inputs.push(input);
    else if (input.$ === "output")
      inputs.push((await stored.output(input.task, input.key ?? RETURN_VALUE)) ?? null);
    else if (input.$ === "template" && input.rows) inputs.push(renderRows(input.source, rows));
    else throw new UserError("what it is mapped over is not gathered here");
  }
  const items =
    expansion.kind === "kwargs"
      ? argumentSets(inputs[0] ?? null)
      : crossProduct(expansion.inputs.map(([name], index) => [name, inputs[index] ?? null]));
  if (record.position >= items.length) throw new UserError("what it was mapped over has since changed");
  return items.at(record.position);
}

function withItem(args: Args, item: Arg | undefined, isTaskflow: true | undefined): Args {
  if (item === undefined) return args;
  if (isTaskflow) return { ...args, op_kwargs: mergeMappings<ArgLeaf>(args.op_kwargs ?? null, item) };
  return { ...args, ...Object.fromEntries(entriesOf<ArgLeaf>(item) ?? []) };
}

type Render = typeof renderValue;

function rendererOf(parameter: Parameter | undefined, args: Args): Render {
  if (parameter?.type === "command") return renderCommand;
  if (parameter?.type === "sql") return renderSql;
  const quoting = parameter?.quoting?.(args);
  return quoting ? (arg, scope) => renderQuoted(arg, scope, quoting) : renderValue;
}

class Filler {
  private readonly fetched = new Map<string, unknown>();

  constructor(
    private readonly stored: StoredInputs,
    private readonly inputs: Omit<TaskInputs, "lookups">,
  ) {}

  /** What cannot be filled in is shown as it is written, and `notes` says why. */
  async fill(arg: Arg, render: Render, notes: Set<string>): Promise<Value> {
    if (isArgLeaf(arg)) {
      return this.leaf(arg, render, notes).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        notes.add(error.message);
        return asWritten(arg);
      });
    }
    if (leavesOf(arg).length === 0) return arg as Value;
    const entries = entriesOf<ArgLeaf>(arg);
    const parts: Value[] = [];
    for (const part of entries?.map(([, value]) => value) ?? itemsOf<ArgLeaf>(arg) ?? [])
      parts.push(await this.fill(part, render, notes));
    return entries ? mappingOf(entries.map(([key], index) => [key, parts[index] ?? null])) : parts;
  }

  private async leaf(leaf: ArgLeaf, render: Render, notes: Set<string>): Promise<Value> {
    if (leaf.$ === "template") return this.template(leaf, render, notes);
    if (leaf.$ === "output") return (await this.stored.output(leaf.task, leaf.key ?? RETURN_VALUE)) ?? null;
    if (leaf.$ === "variable") notes.add(hidden(leaf.name));
    return asWritten(leaf);
  }

  private async template(leaf: TemplateArg, render: Render, notes: Set<string>): Promise<Value> {
    const lookups = {
      output: (task: string, key: string, [mapIndex]: readonly number[] = []) =>
        this.fetch([task, key, mapIndex], () => this.stored.output(task, key, mapIndex)),
      variable(name: string) {
        notes.add(hidden(name));
        return "hidden";
      },
      connection(id: string): never {
        throw new UserError(`the connection "${id}" is hidden`);
      },
      file(name: string): never {
        throw new UserError(`the file "${name}" is not read here`);
      },
      previousLogicalDate: () => this.fetch([], () => neighboursOf(this.inputs.run)).previousDate,
    };
    for (;;) {
      try {
        return render(leaf, taskScope({ ...this.inputs, lookups }));
      } catch (thrown) {
        if (!(thrown instanceof Pending)) throw thrown;
        await thrown.arrival;
      }
    }
  }

  private fetch<Fetched>(query: readonly unknown[], read: () => Promise<Fetched>): Fetched {
    const key = JSON.stringify(query);
    if (this.fetched.has(key)) return this.fetched.get(key) as Fetched;
    if (this.fetched.size === MOST_LOOKUPS) throw new UserError("it reads too many outputs to show here");
    throw new Pending(read().then((value) => this.fetched.set(key, value)));
  }
}

function hidden(variable: string): string {
  return `the variable "${variable}" is hidden`;
}

function asWritten(leaf: ArgLeaf): string {
  switch (leaf.$) {
    case "template":
      return leaf.source;
    case "output":
      return leaf.key === undefined ? `+${leaf.task}` : `+${leaf.task}['${leaf.key}']`;
    case "lanes":
      return `+${leaf.group}`;
    case "variable":
      return "hidden";
    case "callable":
      return describeCallable(leaf.callable);
    case "object":
      return `${leaf.type}(…)`;
  }
}
