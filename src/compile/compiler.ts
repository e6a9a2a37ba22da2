import { compileRoot } from "./config.js";
import { DefaultsFiles, isDefaultsFile } from "./defaults.js";
import { Diagnostics } from "./diagnostics.js";
import { FileInputs, tablesOf } from "./file-inputs.js";
import type { Compiled, CompiledFleet, FileResult } from "./file-result.js";
import { Origins } from "./origin.js";
import type { Project } from "./project.js";
import type { Tables } from "./rows/index.js";
import {
  entryOf,
  isNull,
  type Node,
  nodeFromData,
  parseYaml,
  type ReadContext,
  readConfigText,
  startOfFile,
} from "./yaml/index.js";

/** Compiles files one at a time. It reads each defaults file and table once, so make a new one after an edit. */
export class Compiler {
  readonly #tables: Tables;
  readonly #defaults: DefaultsFiles;

  constructor(readonly project: Project) {
    this.#tables = tablesOf(project);
    this.#defaults = new DefaultsFiles(project);
  }

  /**
   * `file` is absolute. A defaults file gives no DAGs, but is checked. `earlier` is the `fleets` of a result
   * of which nothing but `fleetTables` has changed since.
   */
  compileFile(file: string, earlier?: readonly CompiledFleet[]): FileResult {
    return this.#compile(file, earlier, (context) => {
      if (isDefaultsFile(file)) return NOTHING;
      const text = readConfigText(file, context);
      const { only } = this.project;
      if (text === undefined) return undefined;
      // This counts as broken, so that a file that is caught in the middle of a save retires no DAG.
      if (text.trim() === "")
        return context.diagnostics.error(startOfFile(file), "This file is empty.", {
          hint: "Delete it, or write {} for no DAGs.",
        });
      return only === undefined || text.includes(only) || text.includes("$")
        ? yamlParser(text, file)
        : NOTHING;
    });
  }

  /**
   * Config as plain data, in the shape of a YAML file. `file` is the absolute path of the module that made it,
   * beside which its paths and defaults are found, or else a name in angle brackets.
   */
  compileData(data: unknown, file = "<config>"): FileResult {
    return this.#compile(file, [], (context) => givenNode(nodeFromData(data, startOfFile(file), context)));
  }

  /** `*.dag.ts` files, in their order. Where there is none, nothing is loaded or started. */
  async compileModules(files: readonly string[]): Promise<FileResult[]> {
    if (files.length === 0) return [];
    return (await import("./typescript/index.js")).compileDagModules(files, this);
  }

  /** The DAGs that a module's builders made. With no `root`, the module is at fault. */
  compileNode(root: Node | undefined, file: string): FileResult {
    return this.#compile(file, [], () => givenNode(root));
  }

  #compile(
    file: string,
    earlier: readonly CompiledFleet[] | undefined,
    open: (context: ReadContext) => Parser | undefined,
  ): FileResult {
    const start = performance.now();
    const diagnostics = new Diagnostics();
    const inputs = new FileInputs(this.project, this.#tables, earlier);
    const defaults = this.#defaults.for(file, inputs, diagnostics);
    const hasDefaults = diagnostics.errorCount === 0;
    const context = { diagnostics, limits: this.project.limits };
    const parse = open(context);
    const root = parse?.(context);
    let compiled: Compiled | undefined;
    if (parse === NOTHING || (root && isNull(root))) compiled = { dags: [], failures: [] };
    else if (parse && root && hasDefaults) {
      const origins = new Origins(parse, defaults, this.project);
      compiled = compileRoot(root, { file, inputs, diagnostics, defaults, origins });
    }
    return {
      file,
      dags: compiled?.dags ?? [],
      holdsTasks: root?.kind === "mapping" && root.entries.some(({ value }) => entryOf(value, "tasks")),
      failures: compiled?.failures ?? [{ file }],
      diagnostics: diagnostics.list,
      reads: [...new Set([...inputs.files, ...inputs.fleetTables])],
      fleetTables: [...inputs.fleetTables].filter(
        (table) => !inputs.rowsNameFiles && !inputs.files.has(table) && table !== file,
      ),
      fleets: inputs.fleets,
      dataFiles: [...inputs.dataFiles],
      functionSources: [...inputs.functionSources],
      milliseconds: performance.now() - start,
    };
  }
}

type Parser = (context: ReadContext) => Node | undefined;

const NOTHING: Parser = () => undefined;

function yamlParser(text: string, file: string): Parser {
  return (context) => parseYaml(text, file, context);
}

function givenNode(node: Node | undefined): Parser {
  return () => node;
}
