import { expect, test } from "vitest";
import { expectAccessible, openPage } from "../../support/browser.js";
import { serveFiles } from "../../support/server.js";

const REPORT = `
report:
  schedule: "@daily"
  is_paused_upon_creation: true
  doc_md: |
    # The report
    <script>alert(1)</script>

    <img src="x" onerror="alert(2)">

    [run me](javascript:alert(3)), [the runbook](https://example.com/runbook) and ![a chart](https://example.com/chart.png)
  params:
    days: { __type__: airflow.sdk.Param, type: integer, default: 7, maximum: 90 }
    account: { __type__: airflow.sdk.Param, type: integer, default: 1 }
    region: { __type__: airflow.sdk.Param, type: string, default: all, enum: [all, europe] }
    reason: { __type__: airflow.sdk.Param, type: string, description: Why it is run by hand. }
    draft: false
    columns: [a, b]
    untouched: as it is
  task_groups:
    gather: {}
  tasks:
    sales: { task_group_name: gather, run: "echo {{ params.days }} days" }
    refunds: { task_group_name: gather, run: "true" }
    write: { run: echo first, dependencies: [gather] }
`;
const FILES = { "dags/report.yml": REPORT, "dags/defaults.yml": "default_args:\n  retries: 2\n" };

const tab = (page, name) => page.getByRole("tab", { name }).click();

test("a form made from the params checks them and starts a run, which then shows in the grid", async () => {
  const server = await serveFiles(FILES);
  const page = await openPage(server, "/dags/report");
  await page.getByText("No runs yet").waitFor();
  await page.getByRole("button", { name: "Trigger" }).click();
  await page.getByLabel("days").fill("91");
  await page.keyboard.press("Enter");
  await page.getByText("91 is greater than 90").waitFor();
  await page.getByText("Give a value: it has no default").waitFor();
  await expectAccessible(page);

  await page.getByLabel("days").fill("30");
  await page.getByLabel("account").last().fill("12345678901234567890");
  await page.getByLabel("region").selectOption("europe");
  await page.getByLabel("reason").fill("007");
  await page.getByLabel("draft").selectOption("true");
  await page.getByLabel("columns").fill('["c", 1.0]');
  await page.getByText("Logical date and other conf").click();
  await page.getByLabel("Logical date").fill("2026-03-15T06:00");
  await page.getByRole("button", { name: "Start the run" }).click();
  await page.getByRole("heading", { name: "Run of 2026-03-15 06:00:00" }).waitFor();
  const route = new URL(page.url()).pathname;
  expect((await server.get(route)).text).toContain(
    '"conf":{"days":30,"account":12345678901234567890,"region":"europe","reason":"007","draft":true,"columns":["c",1.0]}',
  );

  await page.getByRole("link", { name: "report", exact: true }).click();
  await page.getByRole("link", { name: /^write, .*: success/ }).waitFor();
  await expectAccessible(page);
  await tab(page, "Durations");
  await page.getByRole("link", { name: /^Run of .*: success, / }).waitFor();
  await expectAccessible(page);
  await page.goBack();
  await page.getByRole("link", { name: /^gather.sales, / }).click();
  await page.getByRole("region", { name: "Log" }).getByText("30 days", { exact: true }).waitFor();
});

test("a doc stays text, groups fold, each value names its line, and versions are compared", async () => {
  const server = await serveFiles({
    ...FILES,
    "dags/typed.dag.ts":
      'import { dag, task } from "dagfleet";\nexport default dag("typed", {}, () => { task("greet", () => 1); });',
  });
  const page = await openPage(server, "/dags/report?tab=docs");
  const doc = page.getByRole("article");
  await doc.getByRole("heading", { name: "The report" }).waitFor();
  expect(await doc.innerText()).toContain("<script>alert(1)</script>");
  expect(await doc.locator("script, img").count()).toBe(0);
  expect(await doc.locator("a").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    "https://example.com/runbook",
    "https://example.com/chart.png",
  ]);
  await expectAccessible(page);

  await tab(page, "Graph");
  await page.getByRole("link", { name: "refunds" }).click();
  await page.getByRole("heading", { name: "gather.refunds" }).waitFor();
  expect(await page.locator(".graph-edge").count()).toBe(2);
  await expectAccessible(page);
  await page.getByRole("button", { name: "gather" }).press("Enter");
  await page.reload();
  await page.getByRole("button", { name: "gather", expanded: false }).waitFor();
  await expect.poll(() => page.locator(".graph-edge").count()).toBe(1);

  await tab(page, "Config");
  await page.getByRole("link", { name: /defaults.yml ?:2/ }).waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: /defaults.yml ?:2/ }).click();
  await page.locator("[data-tone=chosen]", { hasText: "retries: 2" }).waitFor();
  await expectAccessible(page);

  await tab(page, "Versions");
  await page.getByText("It has had one version").waitFor();
  server.project.write({ "dags/report.yml": REPORT.replace("echo first", "echo second") });
  await page.locator("[data-tone=added]", { hasText: "echo second" }).waitFor();
  await page.getByText("tasks › write › args").waitFor();
  await page.locator("[data-tone=removed]", { hasText: "echo first" }).waitFor();
  await expectAccessible(page);

  await page.goto("/dags/typed?tab=config");
  await page.getByRole("region", { name: "Compiled definition" }).getByText("id: typed").waitFor();
  await page.getByRole("button", { name: /^(Pause|Resume)$/ }).click();
  await server.until("/audit", ({ items }) => items.some(({ action }) => action.endsWith("pause")));
});
