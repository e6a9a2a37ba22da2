import { expect, test } from "vitest";
import { expectAccessible, openPage } from "../../support/browser.js";
import { serveFiles } from "../../support/server.js";
import { button, fleetPath, shownKeys, tickerFiles, tokenFor } from "./fleet-project.js";

const TABLE = "symbol;region;retries;note\nAAPL;us;;\nSAP;eu;2;\n";
const SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>";

test("a row editor adds a row and watches its DAG run, and a script tag in it stays text", async () => {
  const server = await serveFiles(tickerFiles(TABLE));
  const token = await tokenFor(server, "row-editor");
  const page = await openPage(server, "/", { token, allow: [/status of 400/] });
  await page.getByRole("table", { name: "Fleets" }).getByRole("link", { name: "ticker_*" }).click();
  await button(page, "Add a row").click();
  const form = page.getByRole("dialog", { name: "Add a row" });
  await form.getByLabel("symbol").fill("nv da");
  await form.getByLabel("region").selectOption("us");
  await form.getByLabel("note").fill(`=${SCRIPT}`);
  await page.keyboard.press("Enter");
  await form.locator("[aria-invalid=true]").waitFor();
  expect(await form.getByLabel("symbol").getAttribute("aria-invalid")).toBe("true");
  await expectAccessible(page);

  await form.getByLabel("symbol").fill("NVDA");
  await page.keyboard.press("Enter");
  await form.getByText("+ Adds ticker_nvda").waitFor();
  expect(server.project.read("dags/tickers.csv")).toBe(TABLE);
  await page.keyboard.press("Enter");
  const row = page.getByRole("row", { name: /NVDA/ });
  await row.getByRole("button", { name: "Latest: success" }).waitFor();
  expect(server.project.read("dags/tickers.csv")).toBe(`${TABLE}NVDA;us;;'=${SCRIPT}\n`);
  expect(await row.textContent()).toContain(`=${SCRIPT}`);

  await page.getByRole("combobox", { name: "Search" }).fill("onerror");
  expect(await page.getByRole("option", { name: /ticker_nvda/ }).textContent()).toContain(SCRIPT);
  expect(await page.locator("body script, body img[src=x]").count()).toBe(0);
  // That is all that the role can do.
  await page.keyboard.press("Escape");
  expect(await page.getByRole("checkbox").count()).toBe(0);
  expect(await page.getByRole("link", { name: "Audit" }).count()).toBe(0);
});

test("an edit that meets another's is refused, and then keeps both; a row is removed", async () => {
  const server = await serveFiles(tickerFiles(TABLE));
  const page = await openPage(server, `${fleetPath()}?edit=SAP`, { allow: [/status of 409/] });
  const form = page.getByRole("dialog");
  await form.getByLabel("note").fill("mine");
  await button(form, "Review").click();
  await form.getByText("~ Changes ticker_sap").waitFor();
  const theirs = TABLE.replace("eu;2", "eu;5");
  server.project.write({ "dags/tickers.csv": theirs });
  await page.locator("td", { hasText: /^5/ }).waitFor();
  await button(form, "Save the row").click();
  await form.getByText("Nothing was written").waitFor();
  expect(server.project.read("dags/tickers.csv")).toBe(theirs);

  await button(form, "Load it again").click();
  await form.getByText("Someone has changed this to “5”").waitFor();
  await button(form, "Review").click();
  await button(form, "Save the row").click();
  await page.getByRole("cell", { name: "mine" }).waitFor();
  expect(server.project.read("dags/tickers.csv")).toBe(TABLE.replace("eu;2;", "eu;5;mine"));

  await button(page, "Edit AAPL").click();
  await button(form, "Remove").click();
  await form.getByText("− Retires ticker_aapl").waitFor();
  await button(form, "Remove the row").click();
  await expect.poll(() => shownKeys(page), { timeout: 30_000 }).toEqual(["SAP"]);
});

test("a source that cannot be written says so, and a viewer is offered no change", async () => {
  // Its id has characters that mean something in an address.
  const id = "n_${{ (row.n % 7) // 1 }}";
  const yaml = `"${id}":\n  for_each: { rows: &rows [{ n: 8 }], key: n }\n  tasks: { work: { run: "true" } }\n`;
  const server = await serveFiles({ "dags/a.yml": yaml });
  const admin = await openPage(server, `${fleetPath(id)}?add=row`);
  await admin.getByText("This table cannot be edited here").waitFor();

  const token = await tokenFor(server, "viewer");
  const page = await openPage(server, `${fleetPath(id)}?add=row`, { token, allow: [/status of 403/] });
  await page.getByRole("rowheader", { name: "8" }).waitFor();
  const offers = page
    .getByRole("button", { name: /Add|Edit/ })
    .or(page.getByRole("checkbox"))
    .or(page.getByRole("dialog"));
  expect(await offers.count()).toBe(0);
  await page.goto("/audit");
  await page.getByText("Your role cannot see this").waitFor();
});

test("a table as a spreadsheet saves it keeps all but the row that is edited", async () => {
  const saved = (rows) =>
    `\ufeffWatch list;;;\r\n\r\nSymbol;Region;Retries;Note\r\n# Reviewed in May\r\n${rows}`;
  const server = await serveFiles(tickerFiles(saved('AAPL;us;;"a; ""b"""\r\nSAP;eu;2;old\r\n')));
  const page = await openPage(server, `${fleetPath()}?edit=AAPL`);
  const form = page.getByRole("dialog");
  expect(await form.getByLabel("note").inputValue()).toBe('a; "b"');
  await form.getByLabel("note").fill('@SUM(1; "2")');
  await button(form, "Review").click();
  await button(form, "Save the row").click();
  await page.getByRole("cell", { name: '@SUM(1; "2")', exact: true }).waitFor();
  expect(server.project.read("dags/tickers.csv")).toBe(
    saved(`AAPL;us;;"'@SUM(1; ""2"")"\r\nSAP;eu;2;old\r\n`),
  );
});

test("rows from a function are shown, with how its last call went, and cannot be edited", async () => {
  const id = "client_${{ row.name }}";
  const template = {
    for_each: { rows: { call: "./rows.ts#clients" }, key: "name" },
    tasks: { work: { run: "true" } },
  };
  const server = await serveFiles({
    "dags/a.yml": JSON.stringify({ [id]: template }),
    "dags/rows.ts":
      'export const clients = () => [{ name: "acme", limits: { daily: 5 } }, { name: "zenith" }];',
  });
  await server.until("/fleets", ({ items }) => items.length === 1);
  const page = await openPage(server, fleetPath(id));
  await button(page, "Edit acme").click();
  await page.getByText(/cannot be edited here.*function/).waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("cell", { name: /"daily": ?5/ }).waitFor();
  await page.goto("/config");
  await page.getByRole("row", { name: /rows.ts#clients.*Success/ }).waitFor();
});

test("an empty fleet gets its first row, and one that is switched off or broken can still be edited", async () => {
  const files = tickerFiles("symbol,region,retries\n");
  const yaml = files["dags/tickers.yml"].replace("key: symbol", "key: symbol\n    where: row.region == 'eu'");
  const server = await serveFiles({ ...files, "dags/tickers.yml": yaml });
  const page = await openPage(server, "/", { token: await tokenFor(server, "row-editor") });
  const form = page.getByRole("dialog");
  const save = async (label) => {
    await button(form, "Review").click();
    await button(form, label).click();
    await form.waitFor({ state: "detached" });
  };
  const expectKeys = (keys) => expect.poll(() => shownKeys(page), { timeout: 30_000 }).toEqual(keys);
  await page.getByRole("link", { name: "ticker_*" }).click();
  await page.getByText("Each row of the fleet's table makes one").waitFor();
  await button(page, "Add a row").click();
  await form.getByLabel("symbol").fill("SAP");
  await form.getByLabel("region").selectOption("eu");
  await save("Add the row");
  await expectKeys(["SAP"]);

  server.project.write({ "dags/tickers.csv": "symbol,region,retries\nSAP,eu,\nIBM,us,\nBMW,eu,many\n" });
  await page.getByText(/"many" is not a number/).waitFor();
  await button(page, "Rows with no DAG").click();
  await form.getByRole("row", { name: /^3 IBM .*where/ }).waitFor();
  await form.getByRole("row", { name: /^4 BMW .*not a number/ }).waitFor();
  await expectAccessible(page);
  await button(form, "Edit BMW").click();
  await form.getByLabel("retries").fill("3");
  await save("Save the row");
  await button(page, "Rows with no DAG").click();
  await button(form, "Edit IBM").click();
  await form.getByLabel("region").selectOption("eu");
  await save("Save the row");
  await expectKeys(["BMW", "IBM", "SAP"]);
});
