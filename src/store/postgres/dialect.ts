import {
  type ColumnDefinitionNode,
  type CompiledQuery,
  type DatabaseConnection,
  DataTypeNode,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
  RawNode,
} from "kysely";
import type { Db, Tables } from "../tables.js";
import type { Answer } from "./connections.js";
import type { Transaction } from "./writer.js";

/** How statements reach the database. */
export interface Route {
  /** Runs one that is outside any transaction. */
  alone(query: CompiledQuery): Promise<Answer>;
  begin(): Promise<Transaction>;
}

export function queryBuilder(route: Route): Db {
  const channelOf = (connection: DatabaseConnection): Channel => connection as Channel;
  const nothing = async (): Promise<void> => {};
  const driver: Driver = {
    init: nothing,
    destroy: nothing,
    releaseConnection: nothing,
    acquireConnection: async () => new Channel(route),
    async beginTransaction(connection) {
      channelOf(connection).transaction = await route.begin();
    },
    commitTransaction: async (connection) => channelOf(connection).transaction?.commit(),
    rollbackTransaction: async (connection) => channelOf(connection).transaction?.rollBack(),
  };
  return new Kysely<Tables>({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new PostgresAdapter(),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new Compiler(),
    },
  });
}

class Channel implements DatabaseConnection {
  transaction: Transaction | undefined;

  constructor(private readonly route: Route) {}

  async executeQuery<Of>(query: CompiledQuery): Promise<QueryResult<Of>> {
    const { rows, rowCount } = await (this.transaction?.connection.query(query.sql, query.parameters) ??
      this.route.alone(query));
    return { rows: rows as Of[], numAffectedRows: BigInt(rowCount ?? 0) };
  }

  streamQuery(): never {
    throw new Error("long reads go a page at a time");
  }
}

/** As in SQLite, text sorts by its bytes whatever the locale, and an integer has 64 bits. */
const COLUMN_TYPES: Record<string, string> = { text: 'text collate "C"', integer: "bigint" };

class Compiler extends PostgresQueryCompiler {
  protected override visitColumnDefinition(node: ColumnDefinitionNode): void {
    const type = DataTypeNode.is(node.dataType) ? COLUMN_TYPES[node.dataType.dataType] : undefined;
    super.visitColumnDefinition(type ? { ...node, dataType: RawNode.createWithSql(type) } : node);
  }
}
