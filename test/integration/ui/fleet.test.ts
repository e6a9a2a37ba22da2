import { expect, test } from "vitest";
import { expectAccessible, firstReads, openPage } from "../../support/browser.js";
import { serveFiles } from "../../support/server.js";
import { button, fleetPath, shownKeys, tickerFiles } from "./fleet-project.js";

const PATIENTLY = { timeout: 30_000 };
const ROWS = Array.from(
  { length: 120 },
  (_, n) => `T${n},${n % 2 ? "eu" : "us"},${[-10, -5, 1.25, 1.5][n] ?? 0},${n % 50 === 1 ? "bad" : ""}\n`,
);
const TABLE = `symbol,region,retries,note\n${ROWS.join("")}`;

test("a fleet is filtered, sorted and walked by keyboard, and its rows are changed in bulk", async () => {
  const server = await serveFiles(tickerFiles(TABLE));
  const page = await openPage(server, fleetPath());
  const expectKeys = (keys) =>
    expect.poll(async () => (await shownKeys(page)).slice(0, keys.length), PATIENTLY).toEqual(keys);
  await button(page, "117 success").waitFor();
  await expectKeys(["T0", "T1", "T2"]);
  expect((await shownKeys(page)).length).toBeLessThan(60);
  await page.getByLabel("Select T0", { exact: true }).focus();
  for (const key of ["End", "ArrowUp", "Space"]) await page.keyboard.press(key);
  expect(await page.getByLabel("Select T118").isChecked()).toBe(true);
  await expectAccessible(page);
  for (const key of ["Home", "Space"]) await page.keyboard.press(key);
  await page.getByText("2 selected").waitFor();
  await button(page, "retries").click();
  await button(page, "retries").click();
  await expectKeys(["T3", "T2"]);

  await button(page, "3 failed").click();
  await page.getByLabel("region").selectOption("eu");
  await page.reload();
  await expectKeys(["T51", "T101", "T1"]);
  await page.getByLabel("Select T51").click();
  await page.getByLabel("Select T1", { exact: true }).click({ modifiers: ["Shift"] });
  // T51 is selected but filtered out, and so is left alone.
  await page.getByLabel("Filter the rows").fill("t1");
  await page.getByText("2 selected").waitFor();
  await button(page, "Pause").click();
  await page.getByText("Paused 2 DAGs").waitFor();
  expect((await server.get("/dags?paused=true")).json.items.map(({ dag_id }) => dag_id)).toEqual([
    "ticker_t1",
    "ticker_t101",
  ]);

  server.project.write({ mended: "" });
  await button(page, "Retry").click();
  await button(page, "Retry what failed").click();
  await page.getByText("No rows match").waitFor();
  await button(page, "2 paused").click();
  await button(page, "Resume").click();
  await page.getByRole("button", { name: /^\d+ success$/ }).click();
  await page.getByLabel("Filter the rows").fill("t101");
  await page.getByText("1 selected").waitFor();

  await button(page, "Backfill").click();
  await page.getByLabel("From").fill("2024-03-01");
  await page.getByLabel("To, included").fill("2024-03-03");
  await button(page, "Create 3 runs").click();
  await button(page, "Trigger").click();
  await page.getByLabel("Conf").fill('{"id": 12345678901234567890}');
  await button(page, "Start 1 run").click();
  await page.getByRole("button", { name: "Latest: success. 0 of the last 5 failed" }).press("Enter");
  await page.waitForURL(/\/runs\/./);
  expect((await server.get(new URL(page.url()).pathname)).text).toContain("12345678901234567890");

  await page.getByRole("link", { name: "Audit" }).click();
  await page.getByRole("link", { name: "backfill" }).waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "pause", exact: true }).click();
  await expect.poll(() => page.getByRole("row").count(), PATIENTLY).toBe(2);
});

test("a cell opens its own run, runs are cancelled in bulk, and a page uses what was preloaded for it", async () => {
  const files = tickerFiles("symbol,region\nA,eu\nB,eu\nC,us\n", "schedule: null");
  const load = `export const load = (_, { conf }) => conf.hang && new Promise((end) => setTimeout(end, 600_000));`;
  const server = await serveFiles({ ...files, "dags/tasks.ts": load });
  const ended = [];
  for (let n = 0; n < 3; n++)
    ended.push(await server.runEnded((await server.post("/dags/ticker_a/runs")).json.run_id));
  await server.post("/dags/trigger", { select: { all: true }, conf: { hang: true } });
  const page = await openPage(server, fleetPath());
  await button(page, "3 running").waitFor();
  expect(await firstReads(page)).toEqual(["link", "link", "link"]);

  for (const key of ["A", "B"]) await page.getByLabel(`Select ${key}`, { exact: true }).check();
  await button(page, "Cancel runs").click();
  await button(page, "Cancel the runs").click();
  await page.getByText("Cancelled 2 runs").waitFor();
  await button(page, "2 failed").waitFor();
  await button(page, "1 running").waitFor();

  // The middle of the 18th cell of 20.
  await button(page, "Latest: failed. 1 of the last 4 failed").click({ position: { x: 17 * 18 + 8, y: 10 } });
  await page.waitForURL(`/runs/${ended[1].run_id}`);
  await page.reload();
  await page.getByRole("tab", { name: "Timeline" }).waitFor();
  expect(await firstReads(page)).toEqual(["link", "link", "link"]);
});
