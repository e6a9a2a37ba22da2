import type { ColumnType } from "../model/columns.js";
import type { RowSource } from "./rows.js";
import type { Ref, Row, Stored } from "./value-types.js";

export interface ColumnRules {
  /** `string` by default. */
  readonly type?: ColumnType;
  /** True by default. */
  readonly required?: boolean;
  readonly default?: unknown;
  readonly pattern?: string;
  readonly enum?: readonly unknown[];
  readonly description?: string;
}

export type Columns = Readonly<Record<string, ColumnType | ColumnRules>>;

/** A table's path, a list, or another source that is read when the file is compiled. */
export type FixedRows = string | readonly unknown[] | RowSource<unknown>;
/** Lanes can also take a task's result, or a list in an outer row. */
export type LaneRows = FixedRows | Ref<readonly unknown[]>;

export interface RowOptions<Source, Item> {
  readonly rows: Source;
  /** The column that identifies a row. Its values must be unique. */
  readonly key?: NoInfer<Item extends object ? keyof Item & string : unknown extends Item ? string : never>;
  /** Rows for which it is false are left out. Give a column, or an `expr`. */
  readonly where?: (row: Row<NoInfer<Item>>) => Ref<unknown, "row">;
  /** The row's name in templates and in `context.rows`. By default `row`, then `row2` inside that, and so on. */
  readonly as?: string;
}

/** The type of a row from `Source`, once its `Declared` columns are typed. */
export type RowOf<Source, Declared> = [keyof Declared] extends [never]
  ? ItemOf<Source>
  : Flat<OtherFields<Source, keyof Declared> & { -readonly [Name in keyof Declared]: Cell<Declared[Name]> }>;

/** How one lane ended. `task` is where a lane that did not succeed stopped. */
export interface Lane<Item = unknown> {
  key: string;
  row: Item;
  state: "success" | "failed" | "skipped";
  task: string | null;
  error: string | null;
}

type ItemOf<Source> =
  Source extends Ref<readonly (infer Item)[]>
    ? Item
    : Source extends RowSource<infer Item>
      ? Item
      : Source extends readonly (infer Item)[]
        ? Stored<Item>
        : Source extends `${string}.${"csv" | "tsv"}`
          ? Record<string, string>
          : unknown;

/** Of a table, only the declared columns are known, so that a slip in a name does not compile. */
type OtherFields<Source, Names extends PropertyKey> = Source extends string
  ? unknown
  : ItemOf<Source> extends object
    ? Omit<ItemOf<Source>, Names>
    : unknown;

interface CellTypes {
  string: string;
  integer: number;
  number: number;
  boolean: boolean;
  /** As `2026-03-15`. */
  date: string;
  /** Seconds. */
  duration: number;
  json: unknown;
}

type Cell<Rules> = Rules extends ColumnType
  ? CellTypes[Rules]
  :
      | (Rules extends { enum: readonly (infer Choice)[] }
          ? Choice
          : Rules extends { type: infer Type extends ColumnType }
            ? CellTypes[Type]
            : string)
      | (Rules extends { default: NonNullable<unknown> }
          ? never
          : Rules extends { required: false } | { default: null }
            ? null
            : never);

type Flat<T> = { [Name in keyof T]: T[Name] } & {};
