import type { RowRules } from "../model/columns.js";
import { GraphReuse } from "./dag/reuse.js";
import type { CompiledFleet } from "./file-result.js";
import type { Project } from "./project.js";
import { type ForEach, type FunctionSource, type RowSource, Tables } from "./rows/index.js";
import type { Node } from "./yaml/index.js";

/** Everything beside itself that one file needs in order to compile. */
export class FileInputs {
  /** With `fleetTables`, every file that was read or looked for. A change to one may change the DAGs. */
  readonly files = new Set<string>();
  readonly fleetTables = new Set<string>();
  readonly fleets: CompiledFleet[] = [];
  /** A row named a file. That row must then be read again each time, or the file would be forgotten. */
  rowsNameFiles = false;
  /** Those that hold defaults, rows or assets, and so no DAGs. */
  readonly dataFiles = new Set<string>();
  readonly functionSources = new Set<FunctionSource>();
  /** The blocks of lanes that are the same for every row of a fleet. */
  readonly sharedLanes = new Map<Node, ForEach>();
  readonly graphs = new GraphReuse();
  readonly tables: Tables;
  #loadingFleet = false;

  constructor(
    readonly project: Project,
    sharedTables: Tables,
    readonly earlierFleets: readonly CompiledFleet[] = [],
  ) {
    this.tables = new WatchedTables(project, sharedTables, (source, file) => {
      if (source.kind === "call") this.functionSources.add(source);
      if (file !== undefined) this.addDataFile(file);
    });
  }

  addDataFile(file: string): void {
    (this.#loadingFleet ? this.fleetTables : this.files).add(file);
    this.dataFiles.add(file);
  }

  loadingFleet<Result>(load: () => Result): Result {
    this.#loadingFleet = true;
    try {
      return load();
    } finally {
      this.#loadingFleet = false;
    }
  }
}

export function tablesOf({ limits, home, env }: Project): Tables {
  return new Tables({ limits, stateFolder: home, env });
}

/** The whole project's tables, telling which of them are asked for. */
class WatchedTables extends Tables {
  constructor(
    { limits, home, env }: Project,
    private readonly shared: Tables,
    private readonly onLoad: (source: RowSource, file: string | undefined) => void,
  ) {
    super({ limits, stateFolder: home, env });
  }

  override load(source: RowSource, rules: RowRules): ReturnType<Tables["load"]> {
    this.onLoad(source, this.fileOf(source));
    return this.shared.load(source, rules);
  }
}
