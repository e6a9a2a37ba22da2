import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { type AnyNode, type CallExpression, type Node, type Program, parse } from "acorn";
import { type Loader, transform } from "esbuild";

/** One of the user's modules, without its types. */
export interface Syntax {
  readonly program: Program;
  /** The name under which dagfleet exports what a call calls, if it does. */
  builderOf(call: CallExpression): string | undefined;
  /** Counts from 1, in the file as it is written. */
  lineOf(node: Node): number;
}

/** Undefined for what is no module or does not parse. The bundler reports that. */
export async function readSyntax(file: string): Promise<Syntax | undefined> {
  const loader = /\.m?([jt]sx?)$/.exec(file)?.[1] as Loader | undefined;
  if (!loader) return undefined;
  try {
    const { code, map } = await transform(readFileSync(file), {
      loader,
      sourcemap: true,
      sourcesContent: false,
    });
    const program = parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });
    const builders = builderImports(program);
    return {
      program,
      builderOf({ callee }) {
        if (callee.type === "Identifier") return builders.get(callee.name);
        const member = memberOf(callee);
        return member && builders.get(member.object) === "*" ? member.name : undefined;
      },
      lineOf({ loc }) {
        const entry = new SourceMap(JSON.parse(map)).findEntry(
          (loc?.start.line ?? 1) - 1,
          loc?.start.column ?? 0,
        );
        return "originalLine" in entry ? entry.originalLine + 1 : 1;
      },
    };
  } catch {
    return undefined;
  }
}

export interface Import {
  readonly from: string;
  /** For each local name, the exported one, or `*`. */
  readonly names: ReadonlyMap<string, string>;
}

export function importsOf({ body }: Program): Import[] {
  return body.flatMap((statement) => {
    if (statement.type !== "ImportDeclaration") return [];
    const names = statement.specifiers.map((specifier): [string, string] => {
      if (specifier.type === "ImportSpecifier") return [specifier.local.name, nameOf(specifier.imported)];
      return [specifier.local.name, specifier.type === "ImportDefaultSpecifier" ? "default" : "*"];
    });
    return { from: String(statement.source.value), names: new Map(names) };
  });
}

/** `object.name`, where the object is a plain name. */
export function memberOf(node: AnyNode): { object: string; name: string } | undefined {
  if (node.type !== "MemberExpression" || node.computed || node.object.type !== "Identifier")
    return undefined;
  return { object: node.object.name, name: nameOf(node.property) };
}

export function nameOf(node: AnyNode): string {
  return node.type === "Identifier" ? node.name : node.type === "Literal" ? String(node.value) : "";
}

export function isFunction(node: AnyNode | null | undefined): boolean {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression)$/.test(node?.type ?? "");
}

/** The functions that a statement declares, by name, if it does nothing else. */
export function functionsDeclaredBy(node: AnyNode | null | undefined): [string, AnyNode][] | undefined {
  if (node?.type === "FunctionDeclaration") return [[node.id?.name ?? "default", node]];
  if (node?.type !== "VariableDeclaration" || node.kind !== "const") return undefined;
  const { declarations } = node;
  if (!declarations.every(({ id, init }) => id.type === "Identifier" && isFunction(init))) return undefined;
  return declarations.map(({ id, init }) => [nameOf(id), init as AnyNode]);
}

/** The exports that are plainly functions. */
export function exportedFunctions({ body }: Program): Set<string> {
  const namesIn = (node: AnyNode | null | undefined): string[] =>
    functionsDeclaredBy(node)?.map(([name]) => name) ?? [];
  const local = new Set(body.flatMap(namesIn));
  const exported = body.flatMap((statement) => {
    if (statement.type === "ExportDefaultDeclaration") {
      const { declaration } = statement;
      return isFunction(declaration) || local.has(nameOf(declaration)) ? "default" : [];
    }
    if (statement.type !== "ExportNamedDeclaration" || statement.source) return [];
    const listed = statement.specifiers.filter((specifier) => local.has(nameOf(specifier.local)));
    return [...namesIn(statement.declaration), ...listed.map((specifier) => nameOf(specifier.exported))];
  });
  return new Set(exported);
}

function builderImports(program: Program): Map<string, string> {
  return new Map(importsOf(program).flatMap(({ from, names }) => (from === "dagfleet" ? [...names] : [])));
}
