// Serves the demo, enlarged and with faults, and takes the README's screenshots.
//
//   npm run screenshots                           writes docs/images
//   npm run screenshots -- --all DIR [PATTERN]    every view, in both themes and at two widths
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { launchChromium } from "../bench/dist/chromium.js";
import { copyOfDemo, fillHistory, SHOPS, SUPPLIERS, serve, startRuns } from "./demo.mjs";

const {
  values: options,
  positionals: [pattern = ""],
} = parseArgs({ options: { all: { type: "string" } }, allowPositionals: true });
const SCREENS = { laptop: { width: 1366, height: 800 }, phone: { width: 390, height: 800 } };
const BRANCHES = ["Airport", "Harbour"];

function edit(folder, file, change) {
  const full = path.join(folder, "dags", file);
  writeFileSync(full, change(readFileSync(full, "utf8")));
}

function enlarge(folder) {
  edit(folder, "shops.csv", (text) => {
    const rows = text.trim().split("\n").slice(1);
    const branch = (name, turn) =>
      rows.map((row, at) => {
        const [shop, region, , , zone] = row.split(",");
        const [, , format, till, , target] = rows[(at + 7 * (turn + 1)) % rows.length].split(",");
        return `${[shop + name, region, format, till, zone, target].join(",")}\n`;
      });
    return text + BRANCHES.flatMap(branch).join("");
  });
}

async function spoil(folder, server) {
  edit(folder, "reports.yml", (text) => text.replace("0 6 * * *", "30 6 * * *"));
  await server.until("/dags/sales_report/versions", ({ items }) => items.length > 1);
  edit(folder, "reports.yml", (text) => text.replace("dependencies: [write]", "dependencies: [wirte]"));
  edit(folder, "suppliers.csv", (text) => `${text.split("\n").slice(0, 4).join("\n")}\n`);
  await server.until("/config", ({ errors, held }) => errors > 0 && held.length > 0);
}

function tabsOf(view, address, tabs) {
  return Object.fromEntries(tabs.map((tab) => [`${view}-${tab}`, [`${address}?tab=${tab}`]]));
}

/** By name: an address, and what to do there. */
function views(run) {
  const fleet = `/fleets/${encodeURIComponent(SHOPS)}`;
  const click = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
  const reviewOfTarget = (target) => [
    `${fleet}?edit=Lisbon`,
    (page) =>
      page
        .getByLabel("target")
        .fill(target)
        .then(() => click(page, "Review")),
  ];
  return {
    run: [
      `/runs/${run.run_id}`,
      (page) => page.getByRole("button", { name: /^[1-9]\d+ success$/ }).waitFor({ timeout: 90_000 }),
    ],
    overview: ["/"],
    fleet: [fleet],
    task: [`/runs/${run.run_id}/tasks/product.forecast/0`],
    waiting: [`/runs/${run.run_id}/tasks/report/-1`],
    dag: ["/dags/sales_report"],
    trigger: ["/dags/sales_report?dialog=trigger"],
    ...tabsOf("dag", "/dags/sales_report", ["graph", "durations", "docs", "config", "source", "versions"]),
    ...tabsOf("run", `/runs/${run.run_id}`, ["tasks", "failures", "timeline", "graph", "details"]),
    ...tabsOf("task", `/runs/${run.run_id}/tasks/product.forecast/1`, [
      "tries",
      "arguments",
      "output",
      "details",
    ]),
    search: ["/", (page) => page.getByRole("combobox", { name: "Search" }).pressSequentially("lis")],
    held: [`/fleets/${encodeURIComponent(SUPPLIERS)}`, (page) => click(page, "Review")],
    selected: [`${fleet}?state=failed`, (page) => page.getByLabel("Select all").check()],
    backfill: [
      fleet,
      (page) =>
        page
          .getByLabel("Select all")
          .check()
          .then(() => click(page, "Backfill")),
    ],
    "add-row": [
      `${fleet}?add=row`,
      (page) =>
        page
          .getByLabel("shop", { exact: true })
          .last()
          .fill("São Paulo")
          .then(() => click(page, "Review")),
    ],
    "edit-row": reviewOfTarget("5200"),
    "row-errors": reviewOfTarget("plenty"),
    "left-out": [`${fleet}?rows=left-out`],
    "no-match": [`${fleet}?q=atlantis`],
    disconnected: [
      "/",
      (page) => page.route("**/api/v1/events", (route) => route.abort()).then(() => page.reload()),
    ],
    "no-answer": [
      "/",
      async (page) => {
        await page.route("**/api/v1/overview", (route) => route.abort());
        await page.reload();
        await page.getByRole("button", { name: "Try again" }).waitFor();
      },
    ],
    config: ["/config"],
    dags: ["/dags?q=kiosk"],
    runs: ["/runs"],
    pools: ["/pools"],
    "rate-limits": ["/rate-limits"],
    workers: ["/workers"],
    audit: ["/audit"],
    "not-found": ["/fleets/nothing"],
    "sign-in": [
      "/?token=stale",
      (page) =>
        page
          .context()
          .clearCookies()
          .then(() => page.goto("/?token=stale")),
    ],
  };
}

async function shoot(browser, server, [address, act], viewport, files) {
  const page = await browser.newPage({ viewport, baseURL: server.url, reducedMotion: "reduce" });
  await page.request.get(server.link);
  await page.goto(address);
  await act?.(page);
  await page.locator("h1").waitFor();
  await page.waitForTimeout(700);
  await page.waitForFunction(() => !document.querySelector(".loading, .spinner"));
  for (const [colorScheme, file] of Object.entries(files)) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: file });
    console.log(file);
  }
  await page.close();
}

const folder = copyOfDemo();
enlarge(folder);
const server = await serve(folder, 0);
const browser = await launchChromium();
try {
  await fillHistory(server, 20);
  await spoil(folder, server);
  const run = await startRuns(server);
  const all = views(run);
  if (options.all) {
    for (const [name, view] of Object.entries(all).filter(([each]) => new RegExp(pattern).test(each))) {
      for (const [screen, viewport] of Object.entries(SCREENS)) {
        const file = (theme) => path.join(options.all, `${name}-${screen}-${theme}.png`);
        await shoot(browser, server, view, viewport, { light: file("light"), dark: file("dark") });
      }
    }
  } else {
    for (const [name, theme] of Object.entries({ fleet: "light", overview: "light", run: "dark" }))
      await shoot(browser, server, all[name], SCREENS.laptop, { [theme]: `docs/images/${name}.png` });
  }
} finally {
  await browser.close();
  await server.stop();
}
