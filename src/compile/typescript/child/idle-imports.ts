/** Finds the imports that a module needs only when a task runs, so that compiling need not run them. */
import type { AnyNode } from "acorn";
import { base, recursive } from "acorn-walk";
import { functionsDeclaredBy, importsOf, isFunction, memberOf, nameOf, type Syntax } from "./syntax.js";

export interface IdleImport {
  /** The exports that are imported. */
  readonly names: Set<string>;
  /** Those among them that are given to a builder as a task's function. */
  readonly functions: Set<string>;
}

/** For each builder that takes a function, which argument that is. */
const FUNCTION_ARGUMENT = new Map([
  ...["task", "mapped", "branch", "shortCircuit", "sensor"].map((builder) => [builder, 1] as const),
  ["rowsFrom", 0],
]);
const CALLBACK = /^on[A-Z]\w+Callback$/;

/** By specifier. Nothing calls what a DAG file exports, but other modules' exports may be called. */
export function idleImports(syntax: Syntax, isDagFile: boolean): Map<string, IdleImport> {
  const { used, given } = usesOf(syntax, isDagFile);
  const idle = new Map<string, IdleImport>();
  const needed = new Set<string>();
  for (const { from, names } of importsOf(syntax.program)) {
    const found = idle.get(from) ?? { names: new Set(), functions: new Set() };
    idle.set(from, found);
    if (names.size === 0 || [...names.keys()].some((local) => used.has(local))) needed.add(from);
    for (const [local, exported] of names) {
      if (exported !== "*") found.names.add(exported);
      for (const member of given.get(local) ?? []) {
        // A whole namespace is no function, and a function's member is not known without running it.
        if ((exported === "*") !== (member !== undefined)) needed.add(from);
        for (const set of [found.names, found.functions]) set.add(member ?? exported);
      }
    }
  }
  for (const statement of syntax.program.body) {
    const isPassedOn = statement.type.startsWith("Export") && "source" in statement && statement.source;
    if (isPassedOn) needed.add(String(statement.source?.value));
  }
  for (const from of needed) idle.delete(from);
  return idle;
}

/**
 * `used` has every name that may be read while the module is evaluated. `given` has those that are only handed
 * to a builder, with the member of them that is. Scopes are ignored, which can only add to `used`.
 */
function usesOf(syntax: Syntax, isDagFile: boolean) {
  const used = new Set<string>();
  const given = new Map<string, Set<string | undefined>>();
  const declared = new Map<string, AnyNode>();

  const give = (node: AnyNode): void => {
    const { object = nameOf(node), name = undefined } = memberOf(node) ?? {};
    if (node.type === "Identifier" || name) given.set(object, (given.get(object) ?? new Set()).add(name));
    else if (node.type === "ArrayExpression") for (const item of node.elements) item && give(item);
    else if (!isFunction(node)) walk(node);
  };
  const walk = (root: AnyNode): void =>
    recursive(root, undefined, {
      Identifier: ({ name }) => void used.add(name),
      CallExpression(call, state, next) {
        const position = FUNCTION_ARGUMENT.get(syntax.builderOf(call) ?? "");
        next(call.callee, state);
        for (const [index, argument] of call.arguments.entries())
          (index === position ? give : walk)(argument);
      },
      Property(property, state, next) {
        if (!property.computed && CALLBACK.test(nameOf(property.key))) give(property.value);
        else base.Property?.(property, state, next);
      },
    });

  for (const statement of syntax.program.body) {
    const isExport = statement.type === "ExportNamedDeclaration";
    const functions = functionsDeclaredBy(isExport && isDagFile ? statement.declaration : statement);
    for (const [name, node] of functions ?? []) declared.set(name, node);
    if (!functions) walk(statement);
    if (isExport && !isDagFile) for (const { local } of statement.specifiers) used.add(nameOf(local));
  }
  // The set grows while it is gone through.
  for (const name of used) {
    const node = declared.get(name);
    if (node) walk(node);
  }
  return { used, given };
}
