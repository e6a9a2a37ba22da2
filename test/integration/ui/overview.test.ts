import { expect, test } from "vitest";
import { expectAccessible, openPage } from "../../support/browser.js";
import { serveFiles, startServer } from "../../support/server.js";
import { button, fleetPath, tickerFiles } from "./fleet-project.js";

const REPORT = "report:\n  tags: [finance]\n  tasks:\n    write:\n      run: echo done\n";
const ROWS = Array.from(
  { length: 12 },
  (_, n) => `T${n},eu,0,${n < 2 ? "bad <script>alert(1)</script>" : ""}\n`,
);
const table = (rows) => `symbol,region,retries,note\n${rows.join("")}`;

test("failures are grouped, a broken file shows its line while its DAG stays, and a held change is confirmed", async () => {
  const server = await serveFiles({ ...tickerFiles(table(ROWS)), "dags/report.yml": REPORT });
  const page = await openPage(server);
  const attention = page.getByRole("region", { name: "Needs attention" }).getByRole("listitem");
  await attention
    .filter({ hasText: "<key> is bad <script>alert(1)</script>" })
    .getByText("2 failures")
    .waitFor();
  await page.getByRole("img", { name: "10 success, 2 failed" }).waitFor();

  server.project.write({ "dags/report.yml": `${REPORT}      dependencies: [nothing]\n` });
  const error = attention.filter({ hasText: "report.yml:6" });
  await error.getByText("report stays at its last good version").waitFor();
  await button(error, "Source").click();
  expect(await error.locator("[aria-current]").textContent()).toBe("6      dependencies: [nothing]");
  expect(await page.getByRole("table", { name: "DAGs" }).getByRole("link", { name: "report" }).count()).toBe(
    1,
  );

  server.project.write({ "dags/tickers.csv": table(ROWS.slice(0, 3)) });
  await attention.getByText("retire 9 of the 12 DAGs of ticker_*").waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Config" }).click();
  await button(page, "Review").click();
  await button(page, "Retire 9 DAGs").click();
  await page.getByText("Retired 9 DAGs").waitFor();
  await expectAccessible(page);
  server.project.write({ "dags/report.yml": REPORT });
  await page.getByText("Every file compiles").waitFor();

  await page.goto(fleetPath());
  server.project.write({ "dags/tickers.csv": table([...ROWS.slice(0, 3), "NEW,mars,0,\n"]) });
  await page.getByText("tickers.csv:5").waitFor();
});

test("search and the lists are accessible, and the page says when the server is away", async () => {
  const env = { DAGFLEET_TOKEN: "a-token-that-lasts" };
  const server = await serveFiles({ ...tickerFiles(table(ROWS)), "dags/report.yml": REPORT }, { env });
  const page = await openPage(server, "/nowhere", { allow: [/net::ERR_|status of 503/] });
  await page.getByText("There is no page at this address").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("finance");
  await page.getByRole("option", { name: /^Not run report/ }).waitFor();
  // An open combobox hides the rest of the page from screen readers until the focus leaves it.
  await expectAccessible(page, ".hits");
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL("/dags/report");
  await page.getByRole("combobox", { name: "Search" }).fill("bad");
  await page.keyboard.press("Enter");
  await page.getByText("2 DAGs", { exact: true }).waitFor();
  expect(page.url()).toBe(`${server.url}/dags?q=bad`);
  await expectAccessible(page);
  for (const [link, text] of [
    ["Runs", "ticker_t11"],
    ["Capacity", "warehouse"],
    ["Rate limits", "quotes"],
    ["Workers", "The server's own"],
  ]) {
    await page.getByRole("link", { name: link, exact: true }).click();
    await page.getByRole("cell", { name: text }).waitFor();
    await expectAccessible(page);
  }

  await page.getByRole("link", { name: "Overview" }).click();
  await page.getByText("13 DAGs").waitFor();
  await server.stop();
  await page.getByText("Disconnected.").waitFor();
  expect(await page.getByRole("table", { name: "Fleets" }).isVisible()).toBe(true);
  server.project.write({ "dags/later.yml": REPORT.replace("report", "later") });
  await startServer(server.project, { env, args: ["--port", new URL(server.url).port] });
  await page.getByRole("link", { name: "later" }).waitFor();
  expect(await page.getByText("Disconnected.").count()).toBe(0);
});
