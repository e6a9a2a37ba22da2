import axe from "axe-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../bench/harness/chromium.js";

let browser: ReturnType<typeof launchChromium> | undefined;
afterAll(async () => {
  await (await browser)?.close();
  browser = undefined;
});

/**
 * A Playwright page at `path` of a server from `startServer`, signed in with `token` (null for nobody).
 * The test fails on a breach of the content security policy, a console error, an uncaught error, an alert or a
 * request to another origin. Chromium logs each refused request as an error: `allow` has patterns for those meant.
 *
 *     const page = await openPage(server, "/dags/report", { allow: [/status of 409/] });
 */
export async function openPage(server, path = "/", { token = server.token, allow = [], ...options } = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({
    baseURL: server.url,
    viewport: { width: 1366, height: 800 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const faults = [];
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("weberror", (thrown) => faults.push(thrown.error().stack));
  context.on("dialog", (dialog) => {
    faults.push(`A script opened a dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  context.on("request", (request) => {
    if (!request.url().startsWith(`${server.url}/`)) faults.push(`Outside request: ${request.url()}`);
  });
  await context.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) => console.error(`CSP: ${event.violatedDirective}`)),
  );
  onTestFinished(async () => {
    const unexpected = faults.filter((fault) => !allow.some((pattern) => pattern.test(fault)));
    await context.close();
    expect(unexpected).toEqual([]);
  });
  if (token) await context.request.get(`/?token=${token}`, { maxRedirects: 0 });
  const page = await context.newPage();
  await page.goto(path);
  return page;
}

/** Runs axe on what the page shows, in both themes, and fails on anything serious or critical. */
export async function expectAccessible(page, within = "html") {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    // Only the colours differ between the themes.
    const only = colorScheme === "dark" ? { runOnly: ["color-contrast", "link-in-text-block"] } : {};
    const { violations } = await page.evaluate((options) => window.axe.run(options.within, options), {
      within,
      resultTypes: ["violations"],
      ...only,
    });
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
      );
    expect(serious, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}

/** What started the first request for each of the view's routes. A preload that went unused would add a `fetch`. */
export function firstReads(page) {
  return page.evaluate(() => {
    const reads = performance
      .getEntriesByType("resource")
      .filter(({ name }) => /v1\/(me|fleets|runs)/.test(name));
    const first = reads.filter(({ name }, at) => reads.findIndex((each) => each.name === name) === at);
    return first.map(({ initiatorType }) => initiatorType);
  });
}
