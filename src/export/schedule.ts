import { DateTime } from "luxon";
import type { Where } from "../compile/index.js";
import type { AssetCondition, DateBound, Period, Schedule, TimeSchedule } from "../model/schedule.js";
import type { DagFile } from "./dag-file.js";
import { checkAsset } from "./limits.js";
import { call, duration, list, type Py, str } from "./python.js";
import { zoneOf } from "./zone.js";

const WHERE = { key: "schedule" };
const TIMETABLES = "airflow.timetables";

/** Always a timetable, since what a bare cron expression means depends on Airflow's version and settings. */
export function scheduleOf(file: DagFile, schedule: Schedule): Py {
  if (schedule.kind === "manual") return "None";
  if (schedule.kind !== "assets") return timetable(file, schedule) ?? "None";
  const assets = condition(file, schedule.condition);
  const times = schedule.time && timetable(file, schedule.time);
  if (!times) return typeof schedule.condition === "string" ? list([assets]) : assets;
  const keywords = { timetable: times, [file.airflow === 3 ? "assets" : "datasets"]: assets };
  return call(file.use(`${TIMETABLES}.assets.AssetOrTimeSchedule`), [], keywords);
}

export function asset(file: DagFile, uri: string, where: Where): Py {
  checkAsset(file, uri, where);
  return call(file.use("airflow.sdk.Asset"), [str(uri)]);
}

function condition(file: DagFile, given: AssetCondition): Py {
  if (typeof given === "string") return asset(file, given, WHERE);
  const [name, parts] = "all" in given ? ["AssetAll", given.all] : ["AssetAny", given.any];
  return call(
    file.use(`airflow.sdk.${name}`),
    parts.map((part) => condition(file, part)),
  );
}

function timetable(file: DagFile, schedule: TimeSchedule): Py | undefined {
  const make = (path: string, ...rest: [args?: Py[], keywords?: Record<string, Py | undefined>]): Py =>
    call(file.use(`${TIMETABLES}.${path}`), ...rest);
  const lacks = (what: string): undefined =>
    void file.drop("timetables", WHERE, `Airflow 2 has no ${what}.`, "Or export with --airflow 3.");
  switch (schedule.kind) {
    case "once":
      return make("simple.OnceTimetable");
    case "continuous":
      return make("simple.ContinuousTimetable");
    case "events":
      return make("events.EventsTimetable", [list(schedule.times.map((time) => moment(file, time, "UTC")))], {
        restrict_to_events: schedule.restrictToEvents && "True",
      });
    case "delta": {
      const every = period(file, schedule.every);
      if (schedule.dataIntervals) return make("interval.DeltaDataIntervalTimetable", [every]);
      return make("trigger.DeltaTriggerTimetable", [every], {
        interval: schedule.interval && period(file, schedule.interval),
      });
    }
    case "cron": {
      const { expressions, runImmediately, interval } = schedule;
      const crons = expressions.map((cron) => str(cron.startsWith("@") ? cron.toLowerCase() : cron));
      const timezone = zoneOf(file, schedule.timezone);
      if (schedule.dataIntervals) return make("interval.CronDataIntervalTimetable", crons, { timezone });
      if (file.airflow === 2 && crons.length > 1) return lacks("timetable of several cron expressions");
      if (file.airflow === 2 && runImmediately) return lacks("run_immediately");
      return make(`trigger.${crons.length > 1 ? "Multiple" : ""}CronTriggerTimetable`, crons, {
        timezone,
        interval: interval && period(file, interval),
        run_immediately: runImmediately === true ? "True" : runImmediately && period(file, runImmediately),
      });
    }
    case "custom":
      return void file.drop(
        "timetables",
        WHERE,
        `The timetable ${schedule.type} cannot be exported: its arguments are not compiled.`,
      );
  }
}

function period(file: DagFile, { months = 0, days = 0, seconds = 0 }: Period): Py {
  if (months === 0) return duration(days * 86_400 + seconds, file.use);
  const parts = Object.entries({ months, days, seconds }).filter(([, count]) => count !== 0);
  return call(
    file.use("dateutil.relativedelta.relativedelta"),
    [],
    Object.fromEntries(parts.map(([unit, count]) => [unit, String(count)])),
  );
}

/** Airflow 2 refuses a schedule with no start date. There is no catchup without one, so a past date mostly does. */
export function startForAirflow2(file: DagFile): Py | undefined {
  const { schedule, startDate, timezone } = file.dag;
  if (startDate || file.airflow === 3 || schedule.kind === "manual") return undefined;
  const times = schedule.kind === "assets" ? schedule.time : schedule;
  const hint = "Give the DAG a start_date.";
  if (times?.kind === "once" || times?.kind === "continuous")
    file.refuse(WHERE, `Airflow 2 dates the first run of @${times.kind} by the start date.`, hint);
  if (times?.kind === "cron" && !times.dataIntervals)
    file.warn(
      WHERE,
      "Airflow 2 runs this schedule's latest time as soon as the DAG is first unpaused.",
      hint,
    );
  return call(`${file.use("pendulum")}.datetime`, ["2000", "1", "1"], { tz: zoneOf(file, timezone) });
}

/** In the DAG's zone, which Airflow takes from its start date. */
export function moment(file: DagFile, bound: DateBound, zone = file.dag.timezone): Py {
  const pendulum = file.use("pendulum");
  if (typeof bound !== "string")
    return call([call(`${pendulum}.today`, [zoneOf(file, zone)]), ".subtract"], [], {
      seconds: String(bound.secondsBeforeMidnight),
    });
  const local = DateTime.fromISO(bound, { zone });
  const fields = [
    local.year,
    local.month,
    local.day,
    local.hour,
    local.minute,
    local.second,
    local.millisecond * 1000,
  ];
  while (fields.at(-1) === 0) fields.pop();
  // Of a local time that happens twice, pendulum takes the second.
  const isFirstOfTwo = local.getPossibleOffsets().some((other) => other > local);
  return call(`${pendulum}.datetime`, fields.map(String), {
    tz: zoneOf(file, zone),
    fold: isFirstOfTwo ? "0" : undefined,
  });
}
