import { load } from "../packages.ts";
import { type Database, onConflict } from "./sql.ts";

export async function openPostgres(uri: string): Promise<Database> {
  const { Client, types } = load("pg");
  const client = new Client({ connectionString: uri, connectionTimeoutMillis: 30_000 });
  // As SQLite gives them.
  client.setTypeParser(types.builtins.DATE, String);
  client.setTypeParser(types.builtins.INT8, Number);
  await client.connect();
  return {
    async query(sql, ...values) {
      let marks = 0;
      const numbered = sql.replaceAll("?", () => `$${++marks}`);
      return (await client.query(numbered, values)).rows;
    },
    async upsert(table, rows) {
      const source = `select * from json_populate_recordset(null::${table.name}, $1)`;
      const sql = `insert into ${table.name} ${source} ${onConflict(table)}`;
      return (await client.query(sql, [JSON.stringify(rows)])).rowCount ?? 0;
    },
    async transaction(subject, work) {
      await client.query("begin");
      await client.query("select pg_advisory_xact_lock(hashtext($1))", [subject]);
      const result = await work();
      await client.query("commit");
      return result;
    },
    close: () => client.end(),
  };
}
