import { rowsOf } from "../../core/rows.js";
import type { RowRules } from "../../model/columns.js";
import type { Limits } from "../../model/limits.js";
import { didYouMean } from "../../model/suggest.js";
import { positionOf, type Source } from "../yaml/index.js";
import { openFile } from "./files.js";
import { readJson } from "./json.js";
import { tableOfDocument, tableOfNode } from "./node-table.js";
import { readSnapshot, snapshotFile } from "./snapshots.js";
import type { EnvSource, FunctionSource, RowSource } from "./source.js";
import { NO_ROWS_HINT, type Table, type TableBuilder, TableError, tooManyRows } from "./table.js";

export interface TablesOptions {
  readonly limits: Limits;
  /** Where snapshots are. Without it a function source has no rows. */
  readonly stateFolder?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** The tables of one compile. Each file is read and parsed once, however many templates use it. */
export class Tables {
  /** Every file that rows were asked of, even one that is missing or broken. None of them holds DAGs. */
  readonly files = new Set<string>();
  readonly #opened = new Map<string, TableBuilder | TableError>();
  readonly #built = new Map<string, Table | TableError>();

  constructor(private readonly options: TablesOptions) {}

  /** The file whose change would change these rows. */
  fileOf(source: RowSource): string | undefined {
    if (source.kind === "file") return source.file;
    const { stateFolder } = this.options;
    return source.kind === "call" && stateFolder !== undefined
      ? snapshotFile(source, stateFolder)
      : undefined;
  }

  /** Throws a `TableError`. */
  load(source: RowSource, rules: RowRules): Table {
    const file = this.fileOf(source);
    if (file !== undefined) this.files.add(file);
    const table = this.#tableOf(source, rules);
    const { limits } = this.options;
    if (table.rows.length > limits.table_rows) throw tooManyRows(limits, table.placeOf(limits.table_rows));
    return table;
  }

  #tableOf(source: RowSource, rules: RowRules): Table {
    switch (source.kind) {
      case "inline":
        return tableOfNode(source.at, rules, () => "the row has a fault in its YAML");
      case "env":
        return this.#tableOfVariable(source, rules);
      case "call":
        return this.#tableOfSnapshot(source);
      case "file": {
        const identity = JSON.stringify([source.file, source.sheet, source.under]);
        const build = once(this.#opened, identity, () => openFile(source, this.options.limits));
        return once(this.#built, JSON.stringify([identity, rules.key, rules.columns, rules.spellings]), () =>
          build(rules),
        );
      }
    }
  }

  #tableOfVariable({ name, at }: EnvSource, rules: RowRules): Table {
    const { env = process.env, limits } = this.options;
    const text = Object.hasOwn(env, name) ? env[name]?.trim() : undefined;
    if (text === undefined) {
      throw new TableError(
        `The environment variable ${name} is not set.${didYouMean(name, Object.keys(env))}`,
      );
    }
    if (text === "") throw new TableError(`The environment variable ${name} is empty.`, at, NO_ROWS_HINT);
    if (!/^[[{]/.test(text)) {
      // Where there are lines, a comma belongs to its item.
      const items = text.split(/[\r\n]/.test(text) ? /,?[ \t]*[\r\n]|,$/ : ",");
      return { rows: items.map((item) => item.trim()).filter(Boolean), placeOf: () => at };
    }
    try {
      const source: Source = { file: at.source.file, locate: () => positionOf(at) };
      return tableOfDocument(readJson(text, source, limits), rules);
    } catch (error) {
      if (!(error instanceof TableError)) throw error;
      throw new TableError(`Cannot read rows from the environment variable ${name}. ${error.message}`);
    }
  }

  #tableOfSnapshot(source: FunctionSource): Table {
    const file = this.fileOf(source);
    const read = (): Table => ({
      rows: rowsOf(readSnapshot(source, file, this.options.limits)) ?? [],
      placeOf: () => source.at,
    });
    return { ...(file === undefined ? read() : once(this.#built, file, read)), placeOf: () => source.at };
  }
}

/** Remembers a refusal as well as a result, so that a broken file is not read again either. */
function once<Result>(memory: Map<string, Result | TableError>, key: string, make: () => Result): Result {
  let result = memory.get(key);
  try {
    result ??= make();
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    result = error;
  }
  memory.set(key, result);
  if (result instanceof TableError) throw result;
  return result;
}
