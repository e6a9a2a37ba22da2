import { DateTime } from "luxon";
import { describeSchedule, runsFrom, type ScheduledRun } from "../../core/timetable/index.js";
import type { Dag } from "../../model/dag.js";
import { UserError } from "../../model/user-error.js";
import { givenTime } from "../../project/given-time.js";
import { countArgument } from "../arguments.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { inColumns, printAsJson, printLines } from "../output/layout.js";
import { formatCount, painterFor, printable } from "../output/text.js";
import { namedDag } from "../select-dags.js";

const MOST_RUNS = 100_000;

export default async function next({
  settings,
  options,
  args: [id = ""],
}: Invocation<{ readonly from?: string; readonly count?: string }>): Promise<ExitStatus> {
  const count = countArgument(options.count ?? "5", "--count");
  if (count > MOST_RUNS) throw new UserError(`--count is at most ${formatCount(MOST_RUNS)}`);
  const { dag } = await namedDag(settings, id);
  const now = Date.now();
  const from = options.from === undefined ? now : await givenTime(options.from, "--from", zoneOf(dag));
  const runs: ScheduledRun[] = [];
  for (const run of runsFrom(dag, from, now)) {
    if (runs.length === count) break;
    runs.push(run);
  }
  await (options.json ? printAsJson(runs.map(runJson)) : printLines(runLines(dag, runs, from)));
  return EXIT.fine;
}

function zoneOf({ schedule, timezone }: Dag): string {
  const time = schedule.kind === "assets" ? schedule.time : schedule;
  return time?.kind === "cron" ? time.timezone : timezone;
}

function runJson(run: ScheduledRun): object {
  return {
    logical_date: new Date(run.logicalDate),
    data_interval_start: new Date(run.dataIntervalStart),
    data_interval_end: new Date(run.dataIntervalEnd),
    run_after: new Date(run.runAfter),
  };
}

function runLines(dag: Dag, runs: readonly ScheduledRun[], from: number): string[] {
  const paint = painterFor(process.stdout);
  const zone = zoneOf(dag);
  const clock = runs.some(({ runAfter }) => runAfter % 60_000 !== 0) ? "HH:mm:ss" : "HH:mm";
  const format = (time: number, pattern: string): string =>
    DateTime.fromMillis(time, { zone, locale: "en-US" }).toFormat(pattern);
  const local = (time: number): string => format(time, `yyyy-MM-dd ${clock}`);
  const title = `${paint("bold", dag.id)}  ${printable(describeSchedule(dag.schedule))}`;
  if (runs.length === 0) return [title, `No run is scheduled from ${local(from)} ${zone} on.`];

  const hasIntervals = runs.some((run) => run.dataIntervalStart !== run.dataIntervalEnd);
  const rows = runs.map((run) => [
    format(run.runAfter, `ccc yyyy-MM-dd ${clock} ZZZZ`),
    DateTime.fromMillis(run.logicalDate, { zone: "utc", locale: "en-US" }).toFormat("yyyy-MM-dd"),
    hasIntervals ? `${local(run.dataIntervalStart)} to ${local(run.dataIntervalEnd)}` : "",
  ]);
  const [header = "", ...lines] = inColumns([
    ["STARTS", "ds (UTC)", hasIntervals ? "DATA INTERVAL" : ""],
    ...rows,
  ]);
  return [title, paint("dim", header), ...lines];
}
