// A line that ends in "// error" must fail to compile, with the words after it in the message. No other may.
import {
  branch,
  dag,
  ds,
  env,
  expr,
  fleet,
  forEach,
  group,
  mapped,
  operator,
  pushed,
  python,
  type Ref,
  type Results,
  rowsFrom,
  sensor,
  sh,
  shell,
  shortCircuit,
  stream,
  table,
  task,
  text,
} from "dagfleet";
import { loadDags, runDag } from "dagfleet/testing";
import { z } from "zod";
import {
  add,
  type Bar,
  clients,
  fetchBars,
  load,
  maybe,
  report,
  send,
  tickers,
  total,
  totalSlowly,
} from "./tasks.js";

export const outputs = dag("outputs", { schedule: "@daily", defaultArgs: { retries: 2 } }, () => {
  const bars = task("a", fetchBars, { args: { symbol: "AAPL" }, retries: 3 });
  const loaded = task("a", load, { args: { bars, mode: "append" } });
  const symbols = task("a", tickers);
  bars satisfies Ref<Bar[]>;
  task("a", add, { args: { x: loaded.count, y: 1 }, after: [bars, symbols] });
  task("a", send, { args: { message: { to: [loaded.table, "me"], size: loaded.count } } });
  task("a", send, { args: { message: { to: symbols, size: 1 } } });
  task("a", add, { args: task("b", () => ({ x: 1, y: 2 })) });
  task("a", fetchBars, { args: { symbol: text`${loaded.table}_${ds}`, days: undefined } });
  task("a", fetchBars, { args: { symbol: env("SYMBOL") } });
  task("a", add, { args: { x: pushed<number>(loaded, "extra"), y: 1 } });

  task("a", fetchBars, { args: { symbol: 7 } }); // error 'number' is not assignable
  task("a", fetchBars, { args: { symbol: bars } }); // error Bar[]
  task("a", add, { args: { x: loaded.table, y: 1 } }); // error 'string' is not assignable to type 'number'
  task("a", add, { args: { x: loaded.size, y: 1 } }); // error 'size' does not exist
  task("a", add, { args: { x: 1 } }); // error 'y' is missing
  task("a", add, { retries: 1 }); // error 'args' is missing
  task("a", add); // error Expected 3 arguments
  task("a", add, { args: { x: 1, y: 2, z: 3 } }); // error never
  task("a", add, { args: loaded }); // error not assignable
  task("a", load, { args: { bars, mode: "merge" } }); // error "merge"
  task("a", send, { args: { message: { to: [loaded.count], size: 1 } } }); // error 'number' is not assignable
  task("a", fetchBars, { args: { symbol: task("b", maybe) } }); // error null
  task("a", tickers, { retrys: 1 }); // error 'retrys' does not exist
  task("a", tickers, { retries: loaded.count }); // error "run"
  task("a", tickers, { after: ["b"] }); // error Upstream
  task("a", tickers, { triggerRule: "all_good" }); // error "all_good"
  task("a", (symbol: string) => symbol); // error not assignable
  symbols.length; // error 'length' does not exist
});

export const inline = dag("inline", () => {
  const loaded = task("a", () => ({ count: 3, names: new Map([["a", 1]]) }));
  const doubled = task("a", ({ n, unit }, { ds }) => `${n.toFixed()} ${unit.trim()} ${ds}`, {
    args: { n: loaded.count, unit: "kg" },
  });
  doubled satisfies Ref<string>;
  loaded.names satisfies Ref<Record<string, number>>;
  task("a", ({ n }) => n.trim(), { args: { n: loaded.count } }); // error 'trim' does not exist on type 'number'
  task("a", ({ other }) => other, { args: { n: 1 } }); // error 'other' does not exist
});

export const kinds = dag("kinds", () => {
  const count = task("a", python<{ table: string }, number>("./tasks.py#count"), { args: { table: "t" } });
  task("a", python("./tasks.py#any"), { args: { anything: count } });
  task("a", python("./tasks.py#none"));
  const line = shell("a", sh`echo ${count} ${["a", "b"]} ${sh`| wc`}`, { env: { N: count }, cwd: "/tmp" });
  const pick = branch("a", ({ n }) => (n > 1 ? "b" : null), { args: { n: count } });
  sensor("a", async () => (Math.random() > 0.5 ? "path" : false), {
    pokeInterval: "5s",
    after: pick,
  }) satisfies Ref<string>;
  shortCircuit("a", ({ line }) => line === "", { args: { line }, ignoreDownstreamTriggerRules: false });
  operator<number>("a", "provider.Operator", { args: { sql: "select 1" } }) satisfies Ref<number>;
  operator<string>("a", "bash", { expand: { bash_command: ["ls"] } }) satisfies Results<string>;

  task("a", python<{ table: string }>("./tasks.py#count"), { args: { table: count } }); // error 'number' is not assignable
  task("a", python<{ table: string }>("./tasks.py#count")); // error Expected 3 arguments
  task("a", add, { args: { x: task("b", python("./tasks.py#any")), y: 1 } }); // error 'unknown' is not assignable
  task("a", fetchBars, { args: { symbol: sh`ls` } }); // error Command
  shell("a", sh`echo ${task("b", tickers)}`); // error string[]
  branch("a", () => 5); // error 'number' is not assignable
  task("a", tickers, { pokeInterval: 5 }); // error 'pokeInterval' does not exist
});

export const mapping = dag("mapping", () => {
  const symbols = task("a", tickers);
  const one = task("a", add, { args: { x: 1, y: 2 } });
  const sums = mapped("a", add, { retries: 1 })
    .partial({ y: one })
    .expand({ x: [1, one] });
  mapped("a", add).expand({ x: sums, y: [1, 2] });
  mapped("a", fetchBars).expand({ symbol: symbols }) satisfies Ref<Bar[][]>;
  mapped("a", add).expandKwargs([{ x: 1, y: one }]);
  mapped("a", add)
    .partial({ y: 1 })
    .expandKwargs(task("b", () => [{ x: 1 }]));
  mapped("a", maybe).expandKwargs([{}]) satisfies Ref<string[]>;
  task("a", total, { args: { counts: sums } });
  task("a", totalSlowly, { args: { counts: stream(sums) } });

  mapped("a", add).partial({ y: 1 }).expand({ x: 1 }); // error 'number' is not assignable to type 'List<number>'
  mapped("a", add).partial({ y: 1 }).expand({ x: one }); // error List<number>
  mapped("a", fetchBars).expand({ symbol: "AAPL" }); // error List<string>
  mapped("a", add).partial({ y: 1 }).expand({ x: symbols }); // error 'string' is not assignable to type 'number'
  mapped("a", add).expand({ x: [1] }); // error 'y' is missing
  mapped("a", add)
    .partial({ y: 1 })
    .expand({ x: [1], y: [2] }); // error 'y' does not exist
  mapped("a", add).partial({ y: "1" }); // error 'string' is not assignable
  mapped("a", add).partial({ w: 1 }); // error 'w' does not exist
  mapped("a", add).expandKwargs([{ x: 1 }]); // error 'y' is missing
  task("a", add, { args: { x: sums, y: 1 } }); // error number[]
  task("a", totalSlowly, { args: { counts: sums } }); // error not assignable
  task("a", total, { args: { counts: stream(sums) } }); // error Stream<number>
});

export const lanes = dag("lanes", () => {
  const symbols = task("a", tickers);
  const ticker = forEach("g", { rows: symbols, maxActive: 20, tolerateFailures: "5%" }, (symbol) => {
    const bars = task("a", fetchBars, { args: { symbol } });
    const loaded = task("a", load, { args: { bars, mode: "replace" } });
    return { bars, count: loaded.count };
  });
  task("a", total, { args: { counts: ticker.results.count } });
  task("a", report, { args: { lanes: ticker.lanes }, after: ticker, triggerRule: "all_done" });
  const nested = forEach(
    "g",
    { rows: task("a", clients), key: "name", where: (client) => expr`${client.weight} > 1` },
    (client) => {
      const inner = forEach({ rows: client.regions }, (region) =>
        task("a", () => 1, { pool: text`${client.name}_${region}` }),
      );
      task("a", total, { args: { counts: inner.results } });
      return inner.results;
    },
  );
  nested.results satisfies Ref<number[]>;
  const columns = {
    symbol: "string",
    days: { type: "integer", default: 5 },
    mode: { enum: ["append", "replace"] },
    note: { required: false },
  } as const;
  forEach("g", { rows: "tickers.csv", key: "symbol", columns, where: (row) => row.note }, (row) => {
    const bars = task("a", fetchBars, {
      args: { symbol: row.symbol, days: row.days },
      retries: row.days,
      pool: row.note,
    });
    task("a", load, { args: { bars, mode: row.mode } });
    task("a", fetchBars, { args: { symbol: row.ticker } }); // error 'ticker' does not exist
    task("a", fetchBars, { args: { symbol: row.days } }); // error 'number' is not assignable to type 'string'
    task("a", fetchBars, { args: { symbol: row.note } }); // error null
    task("a", load, { args: { bars, mode: row.symbol } }); // error "append"
    task("a", tickers, { retries: row.symbol }); // error 'string' is not assignable to type 'number'
  });
  forEach({ rows: "t.csv", columns: { mode: { enum: ["append"] } } }, ({ mode }) =>
    task("a", load, { args: { bars: [], mode } }),
  );
  forEach({ rows: [{ x: 1, y: 2 }] }, (row) => task("a", add, { args: row }));
  forEach({ rows: table<{ x: number }>("t.xlsx", { sheet: 2 }) }, ({ x }) =>
    task("a", add, { args: { x, y: x } }),
  );
  forEach({ rows: rowsFrom(clients, { refresh: "5m" }) }, ({ name }) =>
    task("a", fetchBars, { args: { symbol: name } }),
  );
  group("g", { after: ticker }, () => task("a", tickers)).results satisfies Ref<string[]>;

  task("a", add, { args: { x: ticker.results.count, y: 1 } }); // error number[]
  task("a", report, { args: { lanes: nested.lanes } }); // error is not assignable to type 'string'
  forEach("g", { rows: task("a", () => 5) }, () => {}); // error LaneRows
  forEach("g", { rows: task("a", clients), key: "id" }, () => {}); // error "id"
  forEach("g", { rows: symbols, where: () => true }, () => {}); // error 'boolean' is not assignable
  forEach("g", { rows: symbols, tolerateFailures: "many" }, () => {}); // error "many"
});

const schema = z.object({
  symbol: z.string().toUpperCase(),
  days: z.int().default(5),
  mode: z.enum(["append", "replace"]),
  cron: z.string().optional(),
});

export const fleets = fleet({ rows: "tickers.csv", key: "symbol", schema }, (row) =>
  dag(text`ticker_${expr`${row.symbol} | lower`}`, { schedule: row.cron, tags: [row.mode] }, () => {
    const bars = task("a", fetchBars, { args: { symbol: row.symbol, days: row.days } });
    task("a", load, { args: { bars, mode: row.mode } });
    task("a", fetchBars, { args: { symbol: row.sym } }); // error 'sym' does not exist
    task("a", fetchBars, { args: { symbol: row.cron } }); // error null
  }),
);

fleet({ rows: "t.csv", key: "ticker", schema }, (row) => dag(row.symbol, () => {})); // error "ticker"
fleet({ rows: "t.csv", columns: { n: "integer" } }, (row) => dag(row.n, () => {})); // error 'number' is not assignable
dag("a", { description: text`on ${ds}` }, () => {}); // error "run"

export async function inATest(): Promise<unknown> {
  const run = await runDag("dags", "a", {
    replace: { a: ({ symbol }: { symbol: string }) => symbol, b: [1], c: (args, { key }) => [args.x, key] },
  });
  return [run.task("a").state, (await loadDags("dags")).dags.length];
}
