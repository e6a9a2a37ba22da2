import { relative } from "node:path";
import type { FileResult, Project } from "../../compile/index.js";
import {
  Refusal,
  type SourceKind,
  type TableFile,
  textOfCell,
  type WrittenColumn,
} from "../../compile/rows/edit/index.js";
import { positionOf } from "../../compile/yaml/index.js";
import { digestOf } from "../live-config/fingerprints.js";

export interface RowsWanted {
  readonly key?: string;
  readonly hasDag?: boolean;
  readonly offset: number;
  readonly limit: number;
}

export interface TableDescription {
  readonly source: SourceKind;
  /** Relative to the DAG folder. */
  readonly file?: string;
  /** Why it cannot be written. */
  readonly reason?: string;
  readonly revision?: string;
  readonly key?: string;
  readonly columns: readonly WrittenColumn[];
  readonly total: number;
  readonly rows: readonly DescribedRow[];
}

export interface DescribedRow {
  readonly key: string;
  readonly line: number;
  readonly cells: readonly string[];
  readonly dagId?: string;
  readonly error?: string;
}

export function describeTable(
  source: TableFile,
  template: string,
  { dags, failures, diagnostics }: FileResult,
  { folder }: Project,
  { key, hasDag, offset, limit }: RowsWanted,
): TableDescription {
  const { table, file, bytes } = source;
  const dagIds = new Map(
    dags.filter(({ dag }) => dag.fleet?.template === template).map(({ dag }) => [dag.fleet?.key, dag.id]),
  );
  const errors = new Map(
    diagnostics.filter(({ severity }) => severity === "error").map(({ dagId, message }) => [dagId, message]),
  );
  const failed = new Map(
    failures.filter((failure) => failure.template === template).map(({ rowKey, dagId }) => [rowKey, dagId]),
  );
  const rows = table.rows.filter(
    (row) =>
      (key === undefined || row.key === key) && (hasDag === undefined || dagIds.has(row.key) === hasDag),
  );
  return {
    source: source.kind,
    file: file && relative(folder, file),
    reason: whyUnwritable(source),
    revision: bytes && digestOf(bytes),
    key: table.keyColumn,
    columns: table.columns,
    total: rows.length,
    rows: rows.slice(offset, offset + limit).map(({ key, position, error }) => {
      const cells = table.cellsAt(position);
      const dagId = dagIds.get(key);
      const isBroken = dagId === undefined && failed.has(key);
      return {
        key,
        line: positionOf(table.table.placeOf(position)).line,
        cells: table.columns.map(({ name }) => textOfCell(cells.get(name))),
        dagId,
        error: error ?? (isBroken ? errors.get(failed.get(key) ?? template) : undefined),
      };
    }),
  };
}

function whyUnwritable(source: TableFile): string | undefined {
  try {
    source.writer();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}
