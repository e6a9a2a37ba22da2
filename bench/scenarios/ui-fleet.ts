import path from "node:path";
import type { Page } from "playwright-core";
import { drawSeconds, longestFrameMs, withPage } from "../harness/browser.js";
import { whileUp } from "../harness/processes.js";
import { count, type Measurement, type Scenario, type Service, sizeOf } from "../harness/scenario.js";
import { under } from "../harness/targets.js";
import { until } from "../harness/wait.js";
import { type Server, serve } from "../sides/dagfleet-service.js";
import { writeFiles } from "../workloads.js";

const ROWS = [5000, 500] as const;
const PAST_RUNS = 20;
const FLEET = "ticker_${{ row.symbol }}";
const ADDRESS = `/fleets/${encodeURIComponent(FLEET)}`;
const FIRST_ROW = ".heat tbody .cell[data-state=success]";

/** Runs of the past end at once. Those of the present take a second each, so some end in every event. */
const TASK = `export async function load({ symbol }, { ds, conf }) {
  if (conf.live) await new Promise((resolve) => setTimeout(resolve, 500 + 1000 * Math.random()));
  if (symbol.endsWith(ds.slice(-2))) throw new Error("no bars");
}`;

const liveFleet: Service<Server> = {
  name: "dagfleet with a fleet that has a history",
  async start({ folder, quick }) {
    const size = sizeOf(ROWS, quick);
    const tasks = { load: { call: "./steps.js#load", args: { symbol: "${{ row.symbol }}" } } };
    const template = {
      for_each: { rows: "rows.csv", key: "symbol" },
      schedule: "@daily",
      start_date: "2024-01-01",
      tasks,
    };
    const rows = Array.from(
      { length: size },
      (_, n) => `T${n},Company ${n},exchange${n % 5},sector${n % 11},${n * 37}`,
    );
    writeFiles(path.join(folder, "dags"), {
      "fleet.yml": JSON.stringify({ [FLEET]: template }),
      "rows.csv": ["symbol,name,exchange,sector,shares", ...rows].join("\n"),
      "steps.js": TASK,
    });
    const server = await serve(folder);
    await server.post("/dags/backfill", {
      select: { all: true },
      from: "2024-03-01",
      to: `2024-03-${PAST_RUNS}`,
    });
    await whileUp(
      [server.process],
      until(() => ended(server) === size * PAST_RUNS, 500),
    );
    return server;
  },
};

function ended(server: Server): number {
  return server.ask("select count(*) from runs where ended_at is not null");
}

function whileRunning(measure: (page: Page) => Promise<number>): Measurement<Server> {
  return {
    side: "dagfleet",
    size: ROWS,
    describe: (size) => `${count(size)} rows by ${PAST_RUNS} runs, while they run`,
    service: liveFleet,
    async measure({ size }, server) {
      const open = (): number => server.ask("select count(*) from runs where ended_at is null");
      if (open() < size / 2)
        await server.post("/dags/trigger", { select: { all: true }, conf: { live: true } });
      const before = ended(server);
      // By now its worker processes have all started.
      await whileUp(
        [server.process],
        until(() => ended(server) > before + 40),
      );
      const value = await withPage(server.signInLink, measure);
      if (open() === 0) throw new Error("the runs had ended before the measurement did");
      return { value };
    },
  };
}

const draw = whileRunning((page) => drawSeconds(page, ADDRESS, FIRST_ROW));
const scroll = whileRunning(async (page) => {
  await drawSeconds(page, ADDRESS, FIRST_ROW);
  return longestFrameMs(page, ".heat-scroller", 6);
});

export default [
  {
    name: "ui-fleet",
    title: "The UI draws a fleet",
    unit: "s",
    measurements: [draw],
    targets: [under(draw, 1)],
  },
  {
    name: "ui-fleet-scroll",
    title: "Its longest frame while the fleet is scrolled",
    unit: "ms",
    measurements: [scroll],
    targets: [under(scroll, 100)],
  },
] satisfies Scenario[];
