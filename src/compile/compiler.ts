import { compileRoot, type FileContext } from "./config.js";
import { DefaultsFiles, isDefaultsFile } from "./defaults.js";
import { Diagnostics } from "./diagnostics.js";
import { FileInputs, tablesOf } from "./file-inputs.js";
import type { FileResult } from "./file-result.js";
import type { Project } from "./project.js";
import type { Tables } from "./rows/index.js";
import {
  isNull,
  type Node,
  nodeFromData,
  type ReadContext,
  readYamlFile,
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

  /** `file` is absolute. A defaults file gives no DAGs, but is checked. */
  compileFile(file: string): FileResult {
    return this.#compile(file, (context) => {
      const root = isDefaultsFile(file) ? undefined : readYamlFile(file, context);
      if (root && isNull(root)) return context.diagnostics.warning(root, "This file is empty.");
      return root;
    });
  }

  /**
   * Config as plain data, in the shape of a YAML file. `file` is the absolute path of the module that made it,
   * beside which its paths and defaults are found, or else a name in angle brackets.
   */
  compileData(data: unknown, file = "<config>"): FileResult {
    return this.#compile(file, (context) => nodeFromData(data, startOfFile(file), context));
  }

  #compile(file: string, read: (context: ReadContext) => Node | undefined): FileResult {
    const start = performance.now();
    const diagnostics = new Diagnostics();
    const inputs = new FileInputs(this.project, this.#tables);
    const defaults = this.#defaults.for(file, inputs, diagnostics);
    const hasDefaults = diagnostics.errorCount === 0;
    const root = read({ diagnostics, limits: this.project.limits });
    const context: FileContext = { file, inputs, diagnostics, defaults };
    // A file that is caught empty in the middle of a save must not retire its DAGs.
    const compiled = root && hasDefaults ? compileRoot(root, context) : undefined;
    return {
      file,
      dags: compiled?.dags ?? [],
      failures: compiled?.failures ?? (isDefaultsFile(file) ? [] : [{ file }]),
      diagnostics: diagnostics.list,
      reads: [...inputs.files],
      dataFiles: [...inputs.dataFiles],
      functionSources: [...inputs.functionSources],
      milliseconds: performance.now() - start,
    };
  }
}
