/** Bundles a DAG file as a task's runner does, but with stand-ins for the modules that only tasks need. */
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, extname, join, resolve, sep } from "node:path";
import type { OnLoadResult, OnResolveArgs, Plugin, PluginBuild } from "esbuild";
import { messageOf, UserError } from "../../../model/user-error.js";
import { bundle, stopBundler } from "../../../runtime/node/bundle.js";
import { readBytes } from "../../text-file.js";
import type { Assignment } from "../messages.js";
import { type IdleImport, idleImports } from "./idle-imports.js";
import { pathAsFound } from "./places.js";
import { failAt, noteInput } from "./report.js";
import { findRowCondition } from "./row-conditions.js";
import { exportedFunctions, importsOf, readSyntax, type Syntax } from "./syntax.js";

/** What the bundle exports. */
export interface Built {
  readonly dagFile: object;
  /** The user's modules that the DAG file imports, whether real or stood in for. */
  readonly modules: readonly (readonly [file: string, exports: object])[];
}

const MADE_UP = "dagfleet";
const FOR_REAL = Symbol();
const EXTENSIONS = [".tsx", ".ts", ".mts", ".jsx", ".js", ".json"];
const PACKAGES = `${sep}node_modules${sep}`;
const CONDITION =
  "A row has no value while the DAG is built, so JavaScript cannot decide by it. " +
  'Use "where", an expr`…` or a branch task, or pass the value to the task in args.';

/** `target` is a real path. */
export async function build(assignment: Assignment, target: string): Promise<void> {
  const { file, limits } = assignment;
  noteInput("content", file);
  try {
    if (readBytes(file, limits).subarray(0, 4).includes(0)) throw new UserError("it is not saved as UTF-8");
  } catch (error) {
    failAt({ file, line: 1, column: 1 }, `Cannot read this file: ${messageOf(error)}.`);
  }
  const entry = realpathSync(file);
  const made = await bundle(entry, dirname(target), [new Planner(entry, assignment).plugin]);
  await stopBundler();
  if (made.kind === "failed") {
    const { file: real = entry, line = 1 } = made.at ?? {};
    const at = existsSync(real) ? { file: pathAsFound(real, assignment), line } : { file, line: 1 };
    failAt({ ...at, column: 1 }, `${made.error.replace(/\.$/, "")}.`);
  }
  for (const [path] of made.stamps) if (path.includes(PACKAGES)) noteInput("status", path);
  writeFileSync(target, made.code);
}

class Planner {
  readonly #syntaxes = new Map<string, Promise<Syntax | undefined>>();
  readonly #idle = new Map<string, Map<string, IdleImport>>();
  readonly #standIns = new Map<string, string>();

  constructor(
    private readonly entry: string,
    private readonly assignment: Assignment,
  ) {}

  readonly plugin: Plugin = {
    name: "dag-file",
    setup: (bundler) => {
      bundler.onResolve({ filter: /./ }, async (request) => {
        if (request.kind === "entry-point") return { path: "entry", namespace: MADE_UP };
        if (request.pluginData !== undefined) return undefined;
        this.#noteCandidates(request);
        const path = await this.#standInFor(request, bundler);
        return path === undefined ? undefined : { path, namespace: MADE_UP };
      });
      bundler.onLoad({ filter: /./, namespace: MADE_UP }, async ({ path }) => ({
        contents: this.#standIns.get(path) ?? (await this.#entryModule(bundler)),
        resolveDir: dirname(this.entry),
      }));
      bundler.onLoad({ filter: /./, namespace: "file" }, ({ path }) => this.#inspect(path));
    },
  };

  #syntaxOf(file: string): Promise<Syntax | undefined> {
    let syntax = this.#syntaxes.get(file);
    if (!syntax) {
      noteInput("content", pathAsFound(file, this.assignment));
      syntax = readSyntax(file);
      this.#syntaxes.set(file, syntax);
    }
    return syntax;
  }

  /** Gives a result only to refuse the file. */
  async #inspect(file: string): Promise<OnLoadResult | undefined> {
    for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
      const settings = ["tsconfig.json", "jsconfig.json", "package.json"].map((name) => join(folder, name));
      for (const path of settings) if (existsSync(path)) noteInput("content", path);
    }
    const syntax = await this.#syntaxOf(file);
    if (!syntax) return undefined;
    this.#idle.set(file, idleImports(syntax, file === this.entry));
    const condition = findRowCondition(syntax);
    return condition && { errors: [{ text: CONDITION, location: { file, line: syntax.lineOf(condition) } }] };
  }

  /** A new file under one of these names would be what the import means. */
  #noteCandidates({ path, resolveDir, namespace }: OnResolveArgs): void {
    if (!path.startsWith(".") || namespace !== "file") return;
    const written = resolve(resolveDir, path);
    const stem = /\.m?js$/.test(written) ? written.slice(0, -extname(written).length) : written;
    const others = EXTENSIONS.includes(extname(stem)) ? [] : EXTENSIONS.map((ending) => stem + ending);
    const folder = pathAsFound(dirname(written), this.assignment);
    for (const candidate of [written, ...others])
      noteInput("presence", join(folder, candidate.slice(dirname(written).length)));
  }

  async #standInFor(request: OnResolveArgs, bundler: PluginBuild): Promise<string | undefined> {
    const { path, kind, namespace } = request;
    // The made-up entry must get the very modules that the DAG file gets.
    const importer = namespace === MADE_UP ? this.entry : request.importer;
    const idle = kind === "import-statement" ? this.#idle.get(importer)?.get(path) : undefined;
    if (!idle || isBuiltin(path)) return undefined;
    if (idle.functions.size > 0) {
      // What is given to a builder may be no function but a python(), which only running the module shows.
      const file = await this.#userFile(path, importer, bundler);
      const syntax = file === undefined ? undefined : await this.#syntaxOf(file);
      const functions = syntax && exportedFunctions(syntax.program);
      if (![...idle.functions].every((name) => functions?.has(name))) return undefined;
    }
    const name = `${path} in ${importer}`;
    this.#standIns.set(name, standInModule(idle.names, path));
    return name;
  }

  async #userFile(path: string, importer: string, bundler: PluginBuild): Promise<string | undefined> {
    const request = { kind: "import-statement", importer, resolveDir: dirname(importer) } as const;
    const found = await bundler.resolve(path, { ...request, pluginData: FOR_REAL });
    const isCode = !found.external && /\.[cm]?[jt]sx?$/.test(found.path) && !found.path.includes(PACKAGES);
    return isCode ? found.path : undefined;
  }

  async #entryModule(bundler: PluginBuild): Promise<string> {
    await this.#inspect(this.entry);
    const syntax = await this.#syntaxOf(this.entry);
    const lines = [`export * as dagFile from ${JSON.stringify(this.entry)};`, "export const modules = [];"];
    for (const [index, { from }] of (syntax ? importsOf(syntax.program) : []).entries()) {
      const file = await this.#userFile(from, this.entry, bundler);
      if (file === undefined) continue;
      lines.push(`import * as m${index} from ${JSON.stringify(from)};`);
      lines.push(`modules.push([${JSON.stringify(pathAsFound(file, this.assignment))}, m${index}]);`);
    }
    return lines.join("\n");
  }
}

function standInModule(names: ReadonlySet<string>, path: string): string {
  const fault = JSON.stringify(
    `${path} is imported only for tasks, and cannot be used while the DAG is built`,
  );
  const lines = Array.from(names, (name, index) => {
    return `const f${index} = () => { throw new Error(${fault}); }; export { f${index} as ${JSON.stringify(name)} };`;
  });
  return [...lines, "export {};"].join("\n");
}
