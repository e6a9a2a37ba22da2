export type Cell = string | number | null;
export type Row = Record<string, Cell>;

/** The little that this project needs, in SQL that SQLite and PostgreSQL share. */
export interface Database {
  /** Values are bound to the `?` marks. */
  query<Result = never>(sql: string, ...values: Cell[]): Promise<Result[]>;
  /** Gives the number of rows that were new or different. */
  upsert(table: Table, rows: readonly Row[]): Promise<number>;
  /** All or nothing, and never beside another transaction on the same subject. */
  transaction<Result>(subject: string, work: () => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export interface Table {
  name: string;
  key: readonly string[];
  /** Each column's SQL type. */
  columns: Readonly<Record<string, string>>;
}

/** The end of an insert that leaves equal rows untouched. */
export function onConflict({ name, key, columns }: Table): string {
  const others = Object.keys(columns).filter((column) => !key.includes(column));
  const updates = others.map((column) => `${column} = excluded.${column}`);
  const changes = others.map((column) => `${name}.${column} is distinct from excluded.${column}`);
  return `on conflict (${key}) do update set ${updates} where ${changes.join(" or ")}`;
}
