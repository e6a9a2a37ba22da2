import { FailTask, type TaskContext } from "dagfleet";
import type { Client } from "pg";
import { load } from "./packages.ts";
import type { ProductSales } from "./transform.ts";

interface Delivery {
  sales: ProductSales[];
  client: string;
  schema: string;
}

/** Replaces the day in one transaction, so that a retry or a corrected export leaves no row twice. */
export async function loadSales({ sales, client, schema }: Delivery, context: TaskContext) {
  const connection = await context.connection("warehouse");
  if (connection?.type !== "postgres")
    throw new FailTask("Set the connection warehouse to postgres://user:password@host/database");
  const database = new (load("pg").Client)({ connectionString: connection.uri });
  await database.connect();
  try {
    await database.query("begin");
    await enterSchema(database, schema, client);
    await database.query("delete from daily_sales where day = $1", [context.ds]);
    await database.query(
      `insert into daily_sales select $1, product, orders, units, cents / 100.0
         from json_to_recordset($2) as sales (product text, orders integer, units bigint, cents bigint)`,
      [context.ds, JSON.stringify(sales)],
    );
    await database.query("commit");
    return { rows: sales.length };
  } finally {
    await database.end();
  }
}

/** A schema remembers its client, so a row that was copied and half edited cannot overwrite another's data. */
async function enterSchema(database: Client, schema: string, client: string): Promise<void> {
  const name = database.escapeIdentifier(schema);
  await database.query("select pg_advisory_xact_lock(hashtext($1))", [schema]);
  await database.query(`
    create schema if not exists ${name};
    set local search_path to ${name};
    create table if not exists loaded_for (client text not null);
    create table if not exists daily_sales (
      day date, product text, orders integer not null, units bigint not null, revenue numeric(16, 2) not null,
      primary key (day, product)
    )`);
  const [owner] = (await database.query<{ client: string }>("select client from loaded_for")).rows;
  if (!owner) await database.query("insert into loaded_for values ($1)", [client]);
  else if (owner.client !== client)
    throw new FailTask(`The schema ${schema} holds the data of ${owner.client}, not of ${client}`);
}
