import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openPage } from "../../support/browser.js";
import { cleanEnv } from "../../support/cli.js";

test("npm start prints a link to the demo with runs under way, and leaves nothing behind", async () => {
  const env = cleanEnv({ DAGFLEET_PORT: "0", NO_COLOR: "1" });
  const child = spawn(process.execPath, ["scripts/start.mjs"], { env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  let printed = "";
  child.stdout.on("data", (text) => {
    printed += text;
  });
  await expect.poll(() => printed, { timeout: 120_000 }).toContain("Ctrl-C");
  const [, url, token, folder] = /(http:\S+)\/\?token=(\S+).*\n {2}(\S+\/dags)/s.exec(printed);
  const page = await openPage({ url, token });
  await page.getByText("receipts from a v1 till have no tax column").waitFor();
  await page
    .getByRole("row", { name: /restock/ })
    .getByRole("link", { name: "Running" })
    .waitFor();
  await page.close();
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([0, null]);
  expect(existsSync(folder)).toBe(false);
});
