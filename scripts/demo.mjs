// Serves a copy of the demo example, and gives it a past and a present to look at.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const EXAMPLE = fileURLToPath(new URL("../examples/demo", import.meta.url));
const HOUR_MS = 3_600_000;
const PATIENCE_MS = 180_000;

export const SHOPS = "shop_${{ row.shop | lower }}";
export const SUPPLIERS = "prices_${{ row.supplier }}";

/** Rows can be edited in it without touching the repository. It is removed as this process ends. */
export function copyOfDemo() {
  const folder = mkdtempSync(path.join(tmpdir(), "dagfleet-demo-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  cpSync(EXAMPLE, folder, { recursive: true });
  return folder;
}

export async function serve(folder, port) {
  // Settings meant for a real project must not put the demo in its database.
  const env = Object.entries(process.env).filter(([name]) => !name.startsWith("DAGFLEET_"));
  const child = spawn(process.execPath, [CLI, "serve", "--json", "--port", String(port)], {
    cwd: folder,
    env: { ...Object.fromEntries(env), PYTHONDONTWRITEBYTECODE: "1", DAGFLEET_PARALLELISM: "12" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  process.on("exit", () => child.kill("SIGINT"));
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log = (log + text).slice(-4000);
  });
  const ended = once(child, "close").then(([status]) => ({ status, log }));
  const { url, sign_in: link } = await firstJson(child.stdout, ended);
  const headers = { authorization: `Bearer ${new URL(link).searchParams.get("token")}` };
  const call = async (route, body) => {
    const response = await fetch(`${url}/api/v1${route}`, {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response.json();
  };
  const until = async (route, isMet) => {
    for (const deadline = Date.now() + PATIENCE_MS; !isMet(await call(route)); await sleep(200))
      if (Date.now() > deadline) throw new Error(`Gave up waiting for ${route} to meet ${isMet}`);
  };
  const stop = () => {
    child.kill("SIGINT");
    return ended;
  };
  return { url, link, call, until, stop, ended };
}

async function firstJson(output, ended) {
  let text = "";
  for await (const line of createInterface(output)) {
    text += line;
    if (line.endsWith("}")) return JSON.parse(text);
  }
  throw new Error(`The server did not start:\n${(await ended).log}`);
}

export async function fillHistory({ call, until }, days) {
  // The example's tasks take no time in a run that is over an hour old.
  const hoursAgo = (hours) => new Date(Date.now() - hours * HOUR_MS).toISOString();
  const backfill = (select, span, conf) =>
    call("/dags/backfill", { select, from: hoursAgo(24 * span), to: hoursAgo(2), conf });
  await backfill({ fleet: SHOPS }, days);
  await backfill({ fleet: SUPPLIERS }, days);
  await backfill({ dag_ids: ["sales_report"] }, days);
  await backfill({ dag_ids: ["restock"] }, 4, { products: 40 });
  await until("/runs?type=backfill&state=queued&state=running&limit=1", ({ items }) => items.length === 0);
}

/** Gives the run with lanes. */
export async function startRuns({ call }) {
  await call("/dags/pause", { select: { dag_ids: ["shop_cairo", "shop_darwin"] } });
  const run = await call("/dags/restock/runs", {});
  await call("/dags/trigger", { select: { fleet: SHOPS, row: { format: "flagship" } } });
  return run;
}
