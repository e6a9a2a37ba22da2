import { basename, dirname, sep } from "node:path";
import { Diagnostics } from "../../compile/diagnostics.js";
import { IGNORE_FILE } from "../../compile/discovery/ignore-rules.js";
import { checkPythonFiles, discover } from "../../compile/discovery/index.js";
import type { Project } from "../../compile/index.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { Fingerprints } from "./fingerprints.js";

/** What one walk of the DAG folder found. */
export interface Scan {
  readonly yamlFiles: ReadonlySet<string>;
  readonly modules: ReadonlySet<string>;
  readonly folders: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
  /** The fault that keeps a file from being seen, if there is one. Such a file is not gone. */
  hiding(file: string): Diagnostic | undefined;
}

export class Scanner {
  private pythonWarnings = new Map<string, readonly Diagnostic[]>();

  constructor(
    /** A folder, or one file. */
    private readonly path: string,
    private readonly project: Project,
  ) {}

  scan(prints: Fingerprints): Scan {
    const { folder, home, env, limits } = this.project;
    const diagnostics = new Diagnostics();
    const found = discover({
      path: this.path,
      dagsFolder: folder,
      stateFolder: home,
      env,
      limits,
      diagnostics,
    });
    const faults = diagnostics.list.flatMap((fault) => {
      if (basename(fault.file) !== IGNORE_FILE)
        return prints.of(fault.file).isLink || fault.severity === "error" ? { fault, top: fault.file } : [];
      return fault.severity === "error" ? { fault, top: dirname(fault.file) } : [];
    });
    const [yamlFiles, modules] = [new Set(found.yamlFiles), new Set(found.dagModules)];
    return {
      yamlFiles,
      modules,
      folders: found.folders,
      diagnostics: [...diagnostics.list, ...this.warningsOf(found.pythonFiles, prints)],
      hiding: (file) =>
        yamlFiles.has(file) || modules.has(file)
          ? undefined
          : faults.find(({ top }) => file === top || file.startsWith(top + sep))?.fault,
    };
  }

  private warningsOf(files: readonly string[], prints: Fingerprints): Diagnostic[] {
    const known = this.pythonWarnings;
    this.pythonWarnings = new Map();
    return files.flatMap((file) => {
      const key = `${prints.of(file).digest} ${file}`;
      const diagnostics = new Diagnostics();
      if (!known.has(key)) checkPythonFiles([file], { diagnostics, limits: this.project.limits });
      const warnings = known.get(key) ?? diagnostics.list;
      this.pythonWarnings.set(key, warnings);
      return warnings;
    });
  }
}
