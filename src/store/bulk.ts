import { type CompiledQuery, type Insertable, sql } from "kysely";
import type { Db, Tables } from "./tables.js";

const ROWS_PER_STATEMENT = 64;
const KEYS_PER_STATEMENT = 5000;

type Column<Table extends keyof Tables> = keyof Tables[Table] & string;

/**
 * Writes rows, replacing those with the same key. Building a query costs more than running it, so one is
 * built for each number of rows and then given new parameters.
 */
export class BulkUpsert<Table extends keyof Tables> {
  private readonly queries = new Map<number, CompiledQuery>();

  constructor(
    private readonly table: Table,
    private readonly key: readonly Column<Table>[],
  ) {}

  /** Every row must list the same columns in the same order, none of them undefined. */
  async write(db: Db, rows: Iterable<Insertable<Tables[Table]>>): Promise<void> {
    for (const chunk of chunks(rows, ROWS_PER_STATEMENT)) {
      const query = this.queries.get(chunk.length) ?? this.compile(db, chunk);
      const parameters: unknown[] = [];
      for (const row of chunk) parameters.push(...Object.values(row));
      await db.executeQuery({ ...query, parameters });
    }
  }

  private compile(db: Db, rows: readonly object[]): CompiledQuery {
    const updated = Object.keys(rows[0] as object).filter(
      (name) => !this.key.includes(name as Column<Table>),
    );
    const query = db
      .insertInto(this.table)
      .values(rows as never)
      .onConflict((conflict) =>
        conflict
          .columns(this.key as never)
          .doUpdateSet(
            Object.fromEntries(updated.map((name) => [name, sql.ref(`excluded.${name}`)])) as never,
          ),
      )
      .compile();
    this.queries.set(rows.length, query);
    return query;
  }
}

/** By default, as many as one `in (…)` may hold. */
export function* chunks<Item>(items: Iterable<Item>, size = KEYS_PER_STATEMENT): Generator<Item[]> {
  let chunk: Item[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}
