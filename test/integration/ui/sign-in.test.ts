import { expect, test } from "vitest";
import { expectAccessible, openPage } from "../../support/browser.js";
import { serveFiles } from "../../support/server.js";

const FILES = { "dags/report.yml": "report:\n  tasks:\n    write: { run: echo done }\n" };

test("a stale link says so, a token signs in at the same address, and the link signs in by itself", async () => {
  const server = await serveFiles(FILES);
  const page = await openPage(server, "/?token=stale", { token: null, allow: [/status of 401/] });
  await page.getByText("That link no longer works").waitFor();
  expect(page.url()).toBe(`${server.url}/`);
  await expectAccessible(page);

  await page.goto("/dags/report");
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("The token is not known").waitFor();
  await page.getByLabel("Token").fill(server.token);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "report", level: 1 }).waitFor();

  await page.getByRole("button", { name: "admin: account" }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();

  await page.goto(server.link);
  await page.getByText("Live", { exact: true }).waitFor();
  expect(page.url()).toBe(`${server.url}/`);
  expect(await page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe("dark");
});
