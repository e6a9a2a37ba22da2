import type { CreateTableBuilder } from "kysely";
import type { Db } from "./tables.js";

/** All that differs between databases. */
export interface Backend {
  readonly db: Db;
  /** For messages: a path, or a URL without its password. */
  readonly location: string;
  readonly schema: SchemaDialect;
  /** A lock that the system frees when its holder dies. Undefined while another holds it. */
  tryLock(name: string): Promise<Lock | undefined>;
}

export interface SchemaDialect {
  /** Adds a primary key that counts up and is never reused. */
  withSerial<Table extends string>(
    table: CreateTableBuilder<Table>,
    column: string,
  ): CreateTableBuilder<Table, string>;
  /** Keeps a table's rows in the order of its primary key, where the database can. */
  clustered(table: CreateTableBuilder<string, string>): CreateTableBuilder<string, string>;
}

export interface Lock {
  release(): Promise<void>;
}
