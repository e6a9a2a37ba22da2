import { parseDuration } from "../../core/duration.js";
import type { Schedule, TimeSchedule } from "../../model/schedule.js";
import { isAssetObject, readCondition } from "../dag-factory/assets.js";
import { periodOf } from "../dag-factory/time-objects.js";
import { deltaSchedule, oldTimetableOf, readCron, timetableOf } from "../dag-factory/timetables.js";
import { objectOf, type TypedObject } from "../dag-factory/typed-object.js";
import { writtenAs } from "../keys/spelling.js";
import { isFinal } from "../read/final.js";
import { resolveGiven } from "../read/resolve.js";
import { type Field, withValue } from "../scope.js";
import { entryOf, type Scalar } from "../yaml/index.js";

export const MANUAL: Schedule = { kind: "manual" };

/** `schedule_interval` keeps Airflow 2's meaning, so that `ds` does not move. */
export function isAirflow2Schedule(field: Field | undefined): boolean {
  return field !== undefined && writtenAs(field.key) === "schedule_interval";
}

export function readSchedule(field: Field | undefined, zone: string): Schedule {
  const node = resolveGiven(field);
  if (!field || !node) return MANUAL;
  const here = withValue(field, node);
  if (node.kind === "scalar") return scheduleOfText(node, here, zone) ?? MANUAL;
  const object = objectOf(here) ?? oldTimetableOf(here);
  if (object && !isAssetObject(object)) return scheduleOfObject(object, zone) ?? MANUAL;

  const { pass } = field.scope;
  if (node.kind === "mapping" && entryOf(node, "type") && entryOf(node, "value")) {
    return (
      pass.error(node, "A schedule has no type and value.", "Write the value itself after schedule.") ??
      MANUAL
    );
  }
  if (entryOf(node, "datasets"))
    pass.differs(node, 'dag-factory reads "datasets" in a schedule only on Airflow 2.');
  else if (node.kind === "mapping" && !object && combinesText(here)) {
    pass.differs(node, "dag-factory combines only Asset objects here, and takes text for a cron expression.");
  }
  const timetable = isFinal(node) ? undefined : entryOf(node, "timetable");
  return assetSchedule(here, timetable && { name: "timetable", ...timetable, scope: field.scope }, zone);
}

function combinesText({ value }: Field): boolean {
  const parts = value.kind === "mapping" ? value.entries[0]?.value : undefined;
  return parts?.kind === "list" && parts.items.some((part) => part.kind === "scalar");
}

function hasDataIntervals(field: Field): boolean {
  const setting = field.scope.pass.project.env.AIRFLOW__SCHEDULER__CREATE_CRON_DATA_INTERVALS ?? "";
  return isAirflow2Schedule(field) || /^(t|true|1)$/i.test(setting.trim());
}

function scheduleOfText(scalar: Scalar, field: Field, timezone: string): TimeSchedule | undefined {
  const { pass } = field.scope;
  const text = scalar.text.trim().toLowerCase();
  if (text === "none") return undefined;
  if (text === "@once") return { kind: "once" };
  if (text === "@continuous") return { kind: "continuous" };
  if (text === "")
    return pass.error(scalar, "The schedule is empty.", "For a DAG that is only triggered, write null.");
  if (/^[\d.]+$/.test(text))
    return pass.error(scalar, "This schedule needs a unit.", `Write ${text}s, ${text}m or ${text}h.`);
  // `6:00:00` is more likely meant as a time of day than as six hours.
  const seconds = text.includes(":") ? undefined : parseDuration(scalar.text);
  if (seconds !== undefined) {
    pass.differs(
      scalar,
      `dag-factory cannot read ${scalar.text} as a schedule.`,
      "It takes a datetime.timedelta object.",
    );
    return deltaSchedule({ seconds }, hasDataIntervals(field), field);
  }
  const cron = readCron(field);
  if (cron === undefined) return undefined;
  return { kind: "cron", expressions: [cron], timezone, dataIntervals: hasDataIntervals(field) };
}

function scheduleOfObject(object: TypedObject, zone: string): Schedule | undefined {
  const { field } = object;
  if (object.name === "NullTimetable") return MANUAL;
  if (/^(Asset|Dataset)(OrTimeSchedule|TriggeredTimetable)$/.test(object.name)) {
    const bound = object.bind(["assets", "datasets", "timetable"], 1);
    const assets = bound.get("assets") ?? bound.get("datasets");
    if (!assets) return field.scope.pass.error(field.value, `This ${object.name} needs assets.`);
    return assetSchedule(assets, bound.get("timetable"), zone);
  }
  const errors = field.scope.pass.diagnostics.errorCount;
  const period = periodOf(object);
  if (field.scope.pass.diagnostics.errorCount > errors) return undefined;
  return period ? deltaSchedule(period, hasDataIntervals(field), field) : timetableOf(object, zone);
}

function assetSchedule(assets: Field, timetable: Field | undefined, zone: string): Schedule {
  const condition = readCondition(assets);
  const cron =
    condition !== undefined && JSON.stringify(condition).match(/"(@\w+|[\d*][^"\s]*( \S+){3} [^"\s]+)"/)?.[1];
  if (cron)
    assets.scope.pass.error(assets.value, `A list in a schedule holds assets, and "${cron}" is a time.`);
  const time = readSchedule(timetable, zone);
  if (time.kind === "assets")
    timetable?.scope.pass.error(timetable.value, '"timetable" holds times, not assets.');
  if (condition === undefined || time.kind === "assets") return time;
  return { kind: "assets", condition, ...(time.kind !== "manual" && { time }) };
}
