// A download waits in a file until it is stored, so that no table of prices goes into dagfleet's own records.
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FailTask, type TaskContext } from "dagfleet";
import { setting } from "../settings.ts";
import type { Chart } from "../yahoo/chart.ts";

/** The key is the ticker, both in a lane and in a fleet. */
async function fileOf(context: TaskContext): Promise<string> {
  const name = `${context.runId}-${encodeURIComponent(context.key ?? "")}.json`;
  return join(await setting("downloads_folder", context), name);
}

export async function keepDownload(chart: Chart, context: TaskContext): Promise<void> {
  const file = await fileOf(context);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, JSON.stringify(chart));
}

export async function readDownload(context: TaskContext): Promise<Chart> {
  try {
    return JSON.parse(await readFile(await fileOf(context), "utf8"));
  } catch (cause) {
    throw new FailTask("The download is gone. Clear download_ohlcv with --downstream to repeat it.", {
      cause,
    });
  }
}

/** A callback, since the insert may run again until dagfleet has recorded its success. */
export async function discardDownload(_: unknown, context: TaskContext): Promise<void> {
  await rm(await fileOf(context), { force: true });
}
