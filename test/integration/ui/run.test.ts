import { expect, test } from "vitest";
import { expectAccessible, firstReads, openPage } from "../../support/browser.js";
import { serveFiles } from "../../support/server.js";

const SCRIPT = "<script>alert(1)</script>";

const TICKERS = {
  "dags/tickers.yml": `
tickers:
  task_groups:
    ticker: { for_each: { rows: +list } }
  tasks:
    list: { call: ./tasks.ts#list }
    fetch: { task_group_name: ticker, call: ./tasks.ts#fetch, args: { symbol: "\${{ row }}" } }
    load: { task_group_name: ticker, call: ./tasks.ts#load, args: { bars: +fetch } }
`,
  "dags/tasks.ts": `
import { existsSync } from "node:fs";
export const list = () => [...Array.from({ length: 200 }, (_, n) => "T" + n), "MSFT", ${JSON.stringify(SCRIPT)}];
export function fetch({ symbol }) {
  console.log("asking for " + symbol);
  if (symbol === "MSFT" && !existsSync("mended")) throw new Error("the feed has no MSFT");
  if (symbol.startsWith("<")) throw new Error("no such symbol: " + symbol);
  return { symbol, close: 411 };
}
export const load = ({ bars }) => bars.close;
`,
};

const tab = (page, name) => page.getByRole("tab", { name }).click();
const focused = (page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const rowHeads = (page) => page.getByRole("rowheader").allInnerTexts();
const touch = (server, name) => server.project.write({ [name]: "" });

test("a failed lane is found by its key, its log is read, and it is retried alone", async () => {
  const server = await serveFiles(TICKERS);
  const { run_id } = (await server.post("/dags/tickers/runs")).json;
  const page = await openPage(server, `/runs/${run_id}`);
  await page.getByRole("button", { name: "200 success", exact: true }).waitFor();
  await server.runEnded(run_id);
  expect(await page.getByRole("row").count()).toBeLessThan(60);
  await expectAccessible(page);

  // The keys reach rows that were not drawn.
  await page.getByRole("grid").focus();
  for (const key of ["Control+End", "ArrowUp", "ArrowRight"]) await page.keyboard.press(key);
  expect(await focused(page)).toBe("MSFT, fetch: failed");

  await page.getByRole("button", { name: "2 failed at fetch" }).click();
  await expect.poll(() => rowHeads(page), { timeout: 30_000 }).toEqual(["MSFT", SCRIPT]);
  await page.getByRole("link", { name: SCRIPT, exact: true }).click();
  await page.getByRole("heading", { name: `ticker.fetch · ${SCRIPT}` }).waitFor();
  await page.getByRole("region", { name: "Log" }).getByText(`asking for ${SCRIPT}`).waitFor();
  expect(await page.locator("body script").count()).toBe(0);

  await page.goto(`/runs/${run_id}`);
  await page.getByRole("rowheader").first().waitFor();
  expect(await firstReads(page)).toEqual(["link", "link", "link", "link"]);
  await page.getByLabel("Find a lane by key").fill("msf");
  await page.reload();
  await expect.poll(() => rowHeads(page), { timeout: 30_000 }).toEqual(["MSFT"]);
  await page.getByRole("link", { name: "MSFT, fetch: failed" }).click();
  await page.getByRole("region", { name: "Log" }).getByText("asking for MSFT").waitFor();
  await page.getByRole("alert").getByText("the feed has no MSFT").waitFor();
  await expectAccessible(page);

  touch(server, "mended");
  await page.getByRole("button", { name: "Retry", exact: true }).click();
  await page.getByRole("link", { name: "success load" }).waitFor();
  await tab(page, "Tries (2)");
  await page.getByRole("row", { name: /Try 1 Failed .* the feed has no MSFT/ }).waitFor();
  await expectAccessible(page);
  await tab(page, "Arguments");
  await page.getByRole("row", { name: "args.symbol MSFT" }).waitFor();
  await tab(page, "Output");
  await page.getByText('"close": 411').waitFor();
  await expectAccessible(page);
  const ended = await server.runEnded(run_id);
  expect(ended.lane_groups[0].counts).toEqual({ success: 201, failed: 1 });

  await page.getByRole("link", { name: /^Run of/ }).click();
  await page.getByRole("button", { name: "1 failed", exact: true }).click();
  await page.getByRole("button", { name: `Retry ${SCRIPT}` }).click();
  await server.until(`/runs/${run_id}/tasks/ticker.fetch/201`, ({ tries }) => tries === 2);
  expect((await server.get(`/runs/${run_id}/tasks/ticker.fetch/200`)).json.tries).toBe(2);

  for (const [name, shown] of [
    ["Tasks", "201 success"],
    ["Failures", `no such symbol: ${SCRIPT}`],
    ["Timeline", "T0"],
    ["Graph", "for_each"],
    ["Details", "Logical date"],
  ]) {
    await tab(page, name);
    await page.getByRole("tabpanel").getByText(shown).first().waitFor();
    await expectAccessible(page);
  }
});

test("a log grows while its task runs and can be searched, the next task says why it waits, and the run is cancelled", async () => {
  const server = await serveFiles({
    "dags/slow.yml": `
slow:
  tasks:
    chatter:
      run: |
        seq -f 'line %g' 50000
        printf '\\033[32mgreen\\033[0m 10%%\\r\\033[32mgreen\\033[0m 100%%\\n'
        until [ -e go ]; do sleep 0.05; done
        echo 'späť again'
        sleep 600
    after: { run: "true", dependencies: [chatter] }
`,
  });
  const { run_id } = (await server.post("/dags/slow/runs")).json;
  const page = await openPage(server, `/runs/${run_id}/tasks/chatter/-1`);
  const log = page.getByRole("region", { name: "Log" });
  await log.getByText("green 100%", { exact: true }).waitFor();
  touch(server, "go");
  await log.getByText("späť again").waitFor();
  expect(await log.locator("[data-index]").count()).toBeLessThan(100);

  await page.getByLabel("Search the log").fill("LINE 2500");
  await page.getByText("1 of 11 lines").waitFor();
  await page.keyboard.press("Enter");
  await log.locator("[data-tone=chosen]", { hasText: "line 25000" }).waitFor();

  await page.goto(`/runs/${run_id}/tasks/after/-1`);
  await page.getByText("It waits for chatter.").waitFor();
  await page.getByRole("link", { name: /^Run of/ }).click();
  await page.getByRole("button", { name: "Cancel run" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Cancel run" }).click();
  await page.getByText("The run was cut short").waitFor();

  await page.getByRole("link", { name: "chatter" }).click();
  await page.getByRole("button", { name: "Mark as" }).click();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Mark", exact: true }).click();
  await server.until(`/runs/${run_id}/tasks/chatter/-1`, ({ state }) => state === "success");
});

test("a cell leads into nested lanes and mapped items, and each lane group has its own matrix", async () => {
  const server = await serveFiles({
    "dags/clients.yml": `
clients:
  task_groups:
    client: { for_each: { rows: [acme, bolt], as: client } }
    table: { parent_group_name: client, for_each: { rows: [users, orders] } }
  tasks:
    copy: { task_group_name: table, call: ./tasks.ts#echo, args: { value: "\${{ row }}" } }
    check: { task_group_name: client, call: ./tasks.ts#echo, expand: { value: [1, 2, 3] } }
    ping: { for_each: { rows: [eu, us] }, call: ./tasks.ts#echo, args: { value: "\${{ row }}" } }
`,
    "dags/tasks.ts": "export const echo = ({ value }) => value;",
  });
  const { run_id } = (await server.post("/dags/clients/runs")).json;
  await server.runEnded(run_id);
  const page = await openPage(server, `/runs/${run_id}`);
  const expectRows = (rows) => expect.poll(() => rowHeads(page), { timeout: 30_000 }).toEqual(rows);

  await page.getByRole("link", { name: "bolt, table: success" }).click();
  await expectRows(["bolt/users", "bolt/orders"]);
  await page.goBack();
  await page.getByRole("link", { name: "bolt, check: success" }).click();
  await expectRows(Array(3).fill(expect.stringContaining("client.check")));
  await expectAccessible(page);
  await page.goBack();
  await page.getByRole("link", { name: "ping 2" }).click();
  await expectRows(["eu", "us"]);
  await page.getByRole("link", { name: "us", exact: true }).click();
  await page.getByRole("heading", { name: "ping · us" }).waitFor();
});
