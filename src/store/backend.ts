import type { CreateTableBuilder } from "kysely";
import type { RunFiles } from "./run-files/run-files.js";
import type { Db } from "./tables.js";

/** All that differs between databases. */
export interface Backend {
  readonly db: Db;
  /** For messages: a path, or a URL without its password. */
  readonly location: string;
  /** Where the key for secrets is kept, unless the environment gives one. */
  readonly keyFile?: string;
  readonly schema: SchemaDialect;
  /** A lock that the system frees when its holder dies. Undefined while another holds it. */
  tryLock(name: string): Promise<Lock | undefined>;
  /** For a lock that is only ever taken once. Asking does not make it seem held to another who asks. */
  isHeld(name: string): Promise<boolean>;
  readonly bell: Bell;
  readonly files: RunFiles;
  /** Writes a consistent copy of the database to a new file. */
  snapshot(file: string): Promise<void>;
  /** The same write may go through later, as when a disk is full. */
  isPassingFault(error: unknown): boolean;
}

/** Tells every process that uses the database to look at it again. Rings that come close together may merge. */
export interface Bell {
  ring(): Promise<void>;
  /** Resolves, to a way to stop, once no later ring can be missed. */
  listen(hear: () => void): Promise<() => void>;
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
