import { z } from "zod";
import { COLUMN_TYPES } from "../../model/columns.js";
import { Count, Flag, NextCursor, paging } from "./common.js";
import type { Routes } from "./route.js";

export const TableColumn = z
  .object({
    name: z.string(),
    type: z.enum(COLUMN_TYPES),
    description: z.string().nullable(),
    required: z.boolean().describe("A row must give a value: there is no default."),
    default: z.string().nullable().describe("As text, as are the choices and every cell."),
    enum: z.array(z.string()).nullable(),
    pattern: z.string().nullable().describe("A JavaScript regular expression, searched for in the cell."),
    writable: z.boolean().describe("False for a declared column that the file's header lacks."),
  })
  .meta({ id: "TableColumn" });
export type TableColumn = z.infer<typeof TableColumn>;

export const TableRow = z
  .object({
    key: z.string(),
    line: Count,
    cells: z.array(z.string()).describe("As written, one for each of `columns`. Empty takes the default."),
    dag_id: z.string().nullable().describe("Null when the row is broken, or `where` leaves it out."),
    error: z.string().nullable(),
  })
  .meta({ id: "TableRow" });
export type TableRow = z.infer<typeof TableRow>;

export const Table = z
  .object({
    source: z.enum(["csv", "xlsx", "json", "jsonl", "yaml", "inline", "env", "call"]),
    file: z.string().nullable().describe("Relative to the DAG folder."),
    writable: z.boolean(),
    reason: z.string().nullable().describe("Why it cannot be written."),
    revision: z.string().nullable().describe("Of the file's content. Give it with an edit."),
    key: z.string().nullable().describe("The column that identifies a row."),
    columns: z.array(TableColumn).describe("Rows that are single values have one column."),
    total: Count,
    rows: z.array(TableRow),
    next_cursor: NextCursor,
  })
  .meta({ id: "Table" });
export type Table = z.infer<typeof Table>;

export const RowEdit = z
  .strictObject({
    action: z.enum(["add", "edit", "remove"]),
    key: z.string().optional().describe("The row to edit or remove."),
    values: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("By column: text as one would type it, or JSON. Null or no text empties a cell."),
    revision: z.string().describe("From the table, or from the last edit."),
  })
  .meta({ id: "RowEdit", description: "An edit changes only the cells that it names." });
export type RowEdit = z.input<typeof RowEdit>;

const PlannedChange = z.object({
  kind: z.enum(["added", "changed", "removed"]),
  task: z.string().optional(),
  group: z.string().optional(),
  key: z.string().optional().describe("Absent when the whole task or group comes or goes."),
  row: z.string().optional().describe("The key of a row of lanes."),
  before: z.string().optional(),
  after: z.string().optional(),
});

export const RowPlan = z
  .object({
    key: z.string().describe("The row's, after the edit."),
    revision: z.string().describe("For the next edit."),
    added: z.array(z.object({ dag_id: z.string() })),
    changed: z.array(
      z.object({
        dag_id: z.string(),
        changes: z.array(PlannedChange).describe("Only for the first 100 DAGs."),
      }),
    ),
    removed: z.array(z.object({ dag_id: z.string() })),
  })
  .meta({ id: "RowPlan" });
export type RowPlan = z.infer<typeof RowPlan>;

const params = z.object({ fleet_id: z.string() });
const editing = {
  method: "post",
  role: "row_editor",
  description:
    "400 when it would break the row or another DAG, with `fields` such as `body.values.symbol` where a cell is at " +
    "fault. 409 when the file has changed since `revision`, or cannot be written.",
  params,
  body: RowEdit,
  response: RowPlan,
} as const;

export const tableRoutes = {
  getTable: {
    method: "get",
    path: "/fleets/{fleet_id}/table",
    role: "viewer",
    summary: "A fleet's table as it is written: its columns, its rows, and whether it can be edited",
    params,
    query: z.strictObject({
      key: z.string().optional().describe("Only this row."),
      has_dag: Flag.optional().describe("False for the rows that are broken, or that `where` leaves out."),
      ...paging(100, 10_000),
    }),
    response: Table,
  },
  planRowEdit: {
    ...editing,
    path: "/fleets/{fleet_id}/table/plan",
    summary: "A dry run: check an edit of one row, and say what it would do",
    changesNothing: true,
  },
  editRow: {
    ...editing,
    path: "/fleets/{fleet_id}/table/edits",
    summary: "Add, edit or remove one row, and answer once that is deployed",
  },
} as const satisfies Routes;
