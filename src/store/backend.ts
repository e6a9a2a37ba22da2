import type { CreateTableBuilder } from "kysely";
import type { RunFiles } from "./run-files/run-files.js";
import type { Db, Tables } from "./tables.js";

/**
 * All that differs between databases. Each has one writer at a time, so what a transaction has read stays true
 * until it ends, and serial numbers become visible in order.
 */
export interface Backend {
  readonly db: Db;
  /** For messages: a path, or a URL without its password. */
  readonly location: string;
  /** Other machines may use it too. */
  readonly isShared: boolean;
  /** Where the key for secrets is kept, unless the environment gives one. */
  readonly keyFile: string;
  readonly schema: SchemaDialect;
  /** The same database, and the same connections. */
  under(terms: Terms): Backend;
  /** If it throws, nothing was written. `work` is called again if its connection breaks. */
  transaction<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  readonly upsert: Upsert;
  /** A lock that is freed when its holder dies, or stands still for long. Undefined while another holds it. */
  tryLock(name: string): Promise<Lock | undefined>;
  /** Whoever held a lock that this finds free has lost it for good. Asking does not make it seem held. */
  isHeld(name: string): Promise<boolean>;
  readonly bell: Bell;
  readonly files: RunFiles;
  /** Writes a consistent copy of the database to a new file. */
  snapshot(file: string): Promise<void>;
  /** The same write may go through later, as when a disk is full. */
  isPassingFault(error: unknown): boolean;
  /** While this process holds or asks after locks: tells when the database is out of reach, and when it is back. */
  watchReach(listener: (fault: Error | undefined) => void): () => void;
  close(): Promise<void>;
}

/** What is left out stays as it was. */
export interface Terms {
  /** Nothing is written once this lock is lost. It adds to any earlier fence. */
  readonly fence?: Lock;
  /** How long to wait for a database that is out of reach. */
  readonly patienceMs?: number;
  /** Ends such a wait. */
  readonly signal?: AbortSignal;
}

/** Writes rows, replacing those with the same key. Each must list all the columns, in the same order. */
export type Upsert = <Table extends keyof Tables>(
  db: Db,
  table: Table,
  key: readonly (keyof Tables[Table] & string)[],
  rows: Iterable<Tables[Table]>,
) => Promise<void>;

/** Tells every process that uses the database to look at it again. Rings that come close together may merge. */
export interface Bell {
  /** `news` is a short text that spares listeners a full look. They may get a plain ring instead. */
  ring(news?: string): Promise<void>;
  /** Resolves, to a way to stop, once no later ring can be missed. */
  listen(hear: (news?: string) => void): Promise<() => void>;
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
  /** Aborted, with the reason, when this process learns that others have given it up for dead. */
  readonly lost: AbortSignal;
  release(): Promise<void>;
}
