import path from "node:path";
import type { Page } from "playwright-core";
import { drawSeconds, longestFrameMs, withPage } from "../harness/browser.js";
import { whileUp } from "../harness/processes.js";
import { count, type Measurement, type Scenario, type Service, sizeOf } from "../harness/scenario.js";
import { under } from "../harness/targets.js";
import { until } from "../harness/wait.js";
import { type Server, serve } from "../sides/dagfleet-service.js";
import { typescriptLanes, writeFiles } from "../workloads.js";

const LANES = [6000, 1000] as const;
const STAGES = 7;
const FIRST_ROW = ".lane-matrix tbody .cell[data-state=success]";
const SCROLLER = ".lane-matrix table";

/** The first half of the lanes ends at once. The rest take their time, so the run is live for minutes. */
const steps = (size: number): string => `
export const make_items = ({ n }) => Array.from({ length: n }, (_, i) => i);
export const identity = ({ item }) =>
  item < ${size / 2} ? item : new Promise((resolve) => setTimeout(resolve, 100 + 200 * Math.random(), item));
export const count = ({ items }) => items.length;`;

interface LiveRun {
  readonly server: Server;
  readonly address: string;
}

const succeeded = (server: Server): number =>
  server.ask("select count(*) from tasks where state = 'success'");

const liveRun: Service<LiveRun> = {
  name: "dagfleet with a run that is half done",
  async start({ folder, quick }) {
    const size = sizeOf(LANES, quick);
    const dags = path.join(folder, "dags");
    await typescriptLanes(STAGES).write(dags, size);
    writeFiles(dags, { "steps.ts": steps(size) });
    const server = await serve(folder);
    const { run_id } = (await server.post("/dags/lanes/runs", {})) as { run_id: string };
    await whileUp(
      [server.process],
      until(() => succeeded(server) > (size * STAGES) / 2, 500),
    );
    return { server, address: `/runs/${run_id}` };
  },
};

function whileRunning(measure: (page: Page, address: string) => Promise<number>): Measurement<LiveRun> {
  return {
    side: "dagfleet",
    size: LANES,
    describe: (size) => `${count(size)} lanes by ${STAGES} stages, while they run`,
    service: liveRun,
    async measure({ size }, { server, address }) {
      const before = succeeded(server);
      const value = await withPage(server.signInLink, async (page) => {
        const measured = await measure(page, address);
        const rows = Number(await page.locator(SCROLLER).getAttribute("aria-rowcount")) - 1;
        if (rows !== size) throw new Error(`the matrix has ${rows} lanes, expected ${size}`);
        return measured;
      });
      const isOpen = server.ask("select count(*) from runs where ended_at is null") > 0;
      if (!isOpen || succeeded(server) === before)
        throw new Error("the run was not live while it was measured");
      return { value };
    },
  };
}

const draw = whileRunning((page, address) => drawSeconds(page, address, FIRST_ROW));
const scroll = whileRunning(async (page, address) => {
  await drawSeconds(page, address, FIRST_ROW);
  // From just before the lanes that are running, so that it passes through them.
  await page.locator(SCROLLER).evaluate((grid) => grid.scrollTo(0, 0.48 * grid.scrollHeight));
  return longestFrameMs(page, SCROLLER, 6);
});

export default [
  { name: "ui-run", title: "The UI draws a run", unit: "s", measurements: [draw], targets: [under(draw, 1)] },
  {
    name: "ui-run-scroll",
    title: "Its longest frame while the run is scrolled",
    unit: "ms",
    measurements: [scroll],
    targets: [under(scroll, 100)],
  },
] satisfies Scenario[];
