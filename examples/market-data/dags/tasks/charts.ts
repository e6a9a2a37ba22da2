import { FailTask, SkipLane, type TaskContext } from "dagfleet";
import { type Chart, fetchChart } from "../yahoo/chart.ts";

const DAY_MS = 86_400_000;

export const daysBefore = (time: Date | string, days: number): Date =>
  new Date(+new Date(time) - days * DAY_MS);

/** A ticker that Yahoo has no prices for skips its lane. One with a DAG of its own has no report, so it fails. */
export async function chartSince(symbol: string, from: Date, context: TaskContext): Promise<Chart> {
  const chart = await fetchChart(symbol, from, context);
  if (!("missing" in chart)) return chart;
  throw context.mapIndex === -1 ? new FailTask(`${symbol}: ${chart.missing}`) : new SkipLane(chart.missing);
}
