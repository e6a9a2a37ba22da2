import type { Connection } from "../../model/connection.js";
import type { Limits } from "../../model/limits.js";
import type { Value } from "../../model/value.js";
import type { BuiltIn, Stoppable } from "../../runtime/protocol.js";
import type { SqlDialect } from "../../template/index.js";
import { Allowance } from "./client.js";
import { bind, type Placeholder, type Statement, splitScript } from "./sql-script.js";

export interface SqlRequest {
  readonly connection: Connection;
  readonly dialect: SqlDialect;
  readonly scripts: readonly string[];
  readonly parameters?: Value;
  readonly autocommit: boolean;
  /** Each statement counts as a script of its own: it gets all the parameters, and has its own result. */
  readonly splits: boolean;
  /** Which scripts' rows are wanted. `first row` is that of the last script. */
  readonly keeps: "all" | "last" | "first row" | "none";
  readonly limits: Limits;
}

export interface Database {
  readonly placeholder: Placeholder;
  /** Gives each row to `take`, if there is one. Says whether the statement is of a kind that has rows. */
  run(statement: Statement, take?: (row: Value[]) => void): Promise<boolean>;
  /** Begins a transaction for these statements, unless they need none. */
  begin(statements: readonly Statement[]): Promise<void>;
  commit(): Promise<void>;
  /** Rolls back what has not been committed. */
  close(): Promise<void>;
}

/** PostgreSQL's protocol counts parameters in 16 bits, and its driver lets that overflow. */
const PARAMETERS = {
  postgres: { most: 65_535, wholeList: "= ANY(%s)" },
  sqlite: { most: 32_766, wholeList: "IN (SELECT value FROM json_each(?))" },
} as const;

/** Gives a list with the rows of each script: those of its last statement, or null if that has none. */
export const serve: BuiltIn<SqlRequest> = async (request, turn) => {
  const { dialect, parameters, autocommit, keeps } = request;
  const split = request.scripts.map((script) => splitScript(script, dialect));
  const units = request.splits ? split.flat().map((statement) => [statement]) : split;
  if (split.flat().length === 0) throw new Error("The SQL is empty");
  const database = await open(request, turn);
  try {
    const scripts = units.map((unit) => bind(unit, parameters, dialect, database.placeholder));
    const all = scripts.flat();
    for (const statement of all) checkParameterCount(statement, dialect);
    // SQLite ignores some pragmas inside a transaction.
    const first = autocommit ? undefined : all.find(({ verb }) => verb !== "pragma");
    const allowance = new Allowance("The query's result", request.limits);
    const results: Value[] = [];
    for (const script of scripts) {
      const isKept = keeps === "all" || (keeps !== "none" && script === scripts.at(-1));
      const rows: Value[] = [];
      const take = (cells: Value[]) => {
        if (keeps === "first row" && rows.length > 0) return;
        const row: Value = { $: "tuple", v: cells };
        allowance.spend(JSON.stringify(row).length);
        rows.push(row);
      };
      let hasRows = false;
      for (const statement of script) {
        if (statement === first && !all.some(({ verb }) => verb === "begin")) await database.begin(all);
        hasRows = await database
          .run(statement, isKept && statement === script.at(-1) ? take : undefined)
          .catch(naming(all, statement));
      }
      results.push(hasRows && isKept ? rows : null);
    }
    await database.commit();
    return results;
  } finally {
    await database.close();
  }
};

async function open({ dialect, connection }: SqlRequest, turn: Stoppable): Promise<Database> {
  return dialect === "sqlite"
    ? (await import("./sqlite.js")).openSqlite(connection)
    : (await import("./postgres.js")).openPostgres(connection, turn.signal);
}

function checkParameterCount({ values: { length } }: Statement, dialect: SqlDialect): void {
  const { most, wholeList } = PARAMETERS[dialect];
  if (length <= most) return;
  throw new Error(
    `A statement has ${length} parameters, and the database takes ${most}. To give a list as one, write ${wholeList}`,
  );
}

function naming(all: readonly Statement[], statement: Statement): (error: Error) => never {
  return (error) => {
    if (all.length > 1)
      error.message = `In statement ${all.indexOf(statement) + 1} of ${all.length}: ${error.message}`;
    throw error;
  };
}
