import { didYouMean } from "../../model/suggest.js";
import { fail, TemplateError } from "../error.js";
import { asString } from "../python/arguments.js";
import { ascend, descend, spend } from "../python/budget.js";
import { Module, PyFunction } from "../python/objects.js";
import { itemsIn, unpack } from "../python/sequences.js";
import { type Keywords, type Py, plain, typeName, Undefined } from "../python/types.js";
import { parseJinja, parseTemplate } from "../syntax/parse.js";
import type { Body, Statement, StatementOf, Target } from "../syntax/tree.js";
import { evaluate, filtered, holds } from "./expression.js";
import { Frame, type World } from "./frame.js";
import { Namespace } from "./globals.js";
import { type LoopState, loopObject } from "./loop.js";
import { Output, type Sink } from "./output.js";

export function execute(body: Body, frame: Frame, sink: Sink): void {
  descend();
  for (const statement of body) {
    try {
      spend(1);
      executeOne(statement, frame, sink);
    } catch (error) {
      if (error instanceof TemplateError) error.place(statement.at);
      throw error;
    }
  }
  ascend();
}

/** `${{ }}` sees the rows and nothing else, so that it means the same when a DAG is compiled and when it runs. */
export function rowFrame({ rows }: Pick<World, "rows">): Frame {
  return new Frame({ names: rows, rows, isFixed: true });
}

function executeOne(statement: Statement, frame: Frame, sink: Sink): unknown {
  const { at } = statement;
  switch (statement.kind) {
    case "text":
      return sink.write(frame.world.fill?.(statement.text) ?? statement.text, at);
    case "print":
      return sink.write(evaluate(statement.value, frame), at);
    case "row":
      return sink.write(evaluate(statement.value, rowFrame(frame.world)), at);
    case "do":
      return evaluate(statement.value, frame);
    case "if": {
      const branch = statement.branches.find(({ test }) => holds(test, frame));
      return execute(branch?.body ?? statement.otherwise, frame, sink);
    }
    case "for":
      return executeFor(statement, frame, sink);
    case "set":
      return assign(statement.target, evaluate(statement.value, frame), frame);
    case "capture": {
      const text = capture(statement.body, frame.child());
      const value = statement.filters.reduce((input, filter) => filtered(input, filter, frame), text);
      return statement.target === undefined ? sink.write(value, at) : assign(statement.target, value, frame);
    }
    case "with": {
      const inner = frame.child();
      for (const [target, value] of statement.bindings) assign(target, evaluate(value, frame), inner);
      return execute(statement.body, inner, sink);
    }
    case "macro":
      return frame.own.set(statement.name, new PyFunction(statement.name, macroOf(statement, frame)));
    case "include":
      return executeFile(statement, frame, sink);
    case "import":
      return executeImport(statement, frame);
  }
}

function capture(body: Body, frame: Frame): Py {
  const output = new Output();
  execute(body, frame, output);
  return output.text();
}

function assign(target: Target, value: Py, frame: Frame): void {
  if (typeof target === "string") frame.own.set(target, value);
  else if ("namespace" in target) {
    const namespace = plain(frame.get(target.namespace));
    if (!(namespace instanceof Namespace)) fail("Only a namespace() can have an attribute set.");
    namespace.values.set(target.name, value);
  } else {
    const items = unpack(value, target.length);
    for (const [index, part] of target.entries()) assign(part, items[index] as Py, frame);
  }
}

function executeFor(
  { target, value, test, body, otherwise }: StatementOf<"for">,
  frame: Frame,
  sink: Sink,
): void {
  const frameFor = (item: Py): Frame => {
    const inner = frame.child();
    assign(target, item, inner);
    return inner;
  };
  const items = itemsIn(evaluate(value, frame)).filter((item) => !test || holds(test, frameFor(item)));
  const state: LoopState = { items, index: 0 };
  const loop = loopObject(state);
  for (const [index, item] of items.entries()) {
    spend(1);
    state.index = index;
    const inner = frameFor(item);
    inner.own.set("loop", loop);
    execute(body, inner, sink);
  }
  if (items.length === 0) execute(otherwise, frame.child(), sink);
}

function macroOf(
  { name, parameters, body }: StatementOf<"macro">,
  frame: Frame,
): (args: readonly Py[], keywords: Keywords) => Py {
  const names = parameters.map(([parameter]) => parameter);
  return (args, keywords) => {
    spend(names.length * (1 + keywords.size));
    if (args.length > names.length) fail(`Too many arguments for ${name}().`);
    for (const keyword of keywords.keys()) {
      if (names.indexOf(keyword) < args.length)
        fail(`${name}() cannot take "${keyword}".${didYouMean(keyword, names)}`);
    }
    const inner = frame.child();
    for (const [index, [parameter, fallback]] of parameters.entries()) {
      let value = index < args.length ? args[index] : keywords.get(parameter);
      if (value === undefined && fallback) value = evaluate(fallback, inner);
      const missing = (): string => `${name}() was not given "${parameter}".`;
      inner.own.set(parameter, value === undefined ? new Undefined(missing) : value);
    }
    return capture(body, inner);
  };
}

function executeImport(statement: StatementOf<"import">, frame: Frame): void {
  const defined = executeFile(statement, frame, new Output());
  if (typeof statement.as === "string") frame.own.set(statement.as, new Module("module", defined));
  else {
    for (const [name, alias] of statement.as) {
      if (!defined.has(name)) fail(`The file defines no "${name}".${didYouMean(name, defined.keys())}`);
      frame.own.set(alias, defined.get(name) as Py);
    }
  }
}

const FILE_STEPS = 100;

/** Runs the first file that exists, and gives the names that it set. */
function executeFile(
  statement: StatementOf<"include" | "import">,
  frame: Frame,
  sink: Sink,
): ReadonlyMap<string, Py> {
  const value = evaluate(statement.value, frame);
  const names = (typeName(value) === "str" ? [value] : itemsIn(value)).map(asString);
  // `$VAR` belongs to the DAG's own file.
  const inner = frame.child({ ...frame.world, fill: undefined });
  for (const name of names) {
    spend(FILE_STEPS);
    const steps = name.split("/").filter((step) => step !== "" && step !== ".");
    if (steps.includes("..") || /[\\\0]/.test(name))
      fail(`The template file "${name}" is outside the search path.`);
    const source = frame.world.file?.(steps.join("/"));
    if (source === undefined) continue;
    try {
      // Under a for_each, `${{ }}` in a file means what it does in the DAG.
      const readsRows = source.includes("${{") && [...frame.world.rows.list()].length > 0;
      const { body } = readsRows
        ? parseTemplate({ $: "template", source, rows: true })
        : parseJinja(asString(source));
      execute(body, inner, { write: (part) => sink.write(part, statement.at) });
      return inner.own;
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      throw error.inFile(name, source, statement.at);
    }
  }
  if (statement.kind === "include" && statement.mayBeMissing) return inner.own;
  fail(`There is no template file "${names.join('" or "')}".`);
}
