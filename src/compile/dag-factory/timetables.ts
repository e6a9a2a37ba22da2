import { checkCron } from "../../core/timetable/cron.js";
import type { Period, TimeSchedule } from "../../model/schedule.js";
import { readBoolean, readItems, readMapping, readScalar } from "../read/basic.js";
import { readImportPath } from "../read/code.js";
import { LONGEST_SECONDS, readDate, readDuration } from "../read/time.js";
import type { Field } from "../scope.js";
import { booleanFromText, describeNode, entryOf } from "../yaml/index.js";
import { periodOf, readZoneObject } from "./time-objects.js";
import { objectOf, TypedObject } from "./typed-object.js";

/** 0.x writes a timetable as `{callable, params}`. */
export function oldTimetableOf(field: Field): TypedObject | undefined {
  const part = (name: string): Field | undefined => {
    const entry = entryOf(field.value, name);
    return entry && { name, ...entry, scope: field.scope };
  };
  const callable = part("callable");
  if (!callable || !readMapping(field)) return undefined;
  const params = readMapping(part("params"))?.entries ?? [];
  const kwargs = params.map((entry) => ({ name: entry.key.text, ...entry, scope: field.scope }));
  return new TypedObject(readImportPath(callable) ?? "", field, [], kwargs);
}

export function readCron(field: Field | undefined): string | undefined {
  const scalar = readScalar(field, "a cron expression");
  const fault = scalar && checkCron(scalar.text.trim());
  if (!field || !scalar || fault === undefined) return scalar?.text.trim();
  return field.scope.pass.error(scalar, `${describeNode(scalar)} is not a schedule. ${fault}`);
}

/** One of Airflow's timetable classes as data. Undefined when it is at fault, which is reported. */
export function timetableOf(object: TypedObject, zone: string): TimeSchedule | undefined {
  switch (object.type.startsWith("airflow.") ? object.name : "") {
    case "CronTriggerTimetable":
    case "MultipleCronTriggerTimetable":
    case "CronDataIntervalTimetable":
      return cronTimetable(object, zone);
    case "DeltaTriggerTimetable":
    case "DeltaDataIntervalTimetable":
      return deltaTimetable(object);
    case "EventsTimetable":
      return eventsTimetable(object, zone);
    case "OnceTimetable":
      return { kind: "once" };
    case "ContinuousTimetable":
      return { kind: "continuous" };
    default: {
      if (!object.type) return undefined;
      const message = `Only Airflow can follow this ${object.name}, so here the DAG runs only when triggered.`;
      object.field.scope.pass.warning(object.field.value, message);
      return { kind: "custom", type: object.type };
    }
  }
}

function cronTimetable(object: TypedObject, zone: string): TimeSchedule | undefined {
  const isMultiple = object.name.startsWith("Multiple");
  const named = isMultiple
    ? new TypedObject(object.type, object.field, [], [...object.kwargs.values()])
    : object;
  const bound = named.bind(["cron", "timezone", "interval", "run_immediately"], 2);
  const crons = isMultiple ? object.args : [bound.get("cron") ?? []].flat();
  if (crons.length === 0) return missing(object, "a cron expression");
  const interval = readPeriod(bound.get("interval"));
  const runImmediately = readImmediately(bound.get("run_immediately"));
  return {
    kind: "cron",
    expressions: crons.flatMap((cron) => readCron(cron) ?? []),
    timezone: readZoneObject(bound.get("timezone")) ?? zone,
    dataIntervals: object.name.includes("DataInterval"),
    ...(interval && { interval }),
    ...(runImmediately && { runImmediately }),
  };
}

function deltaTimetable(object: TypedObject): TimeSchedule | undefined {
  const bound = object.bind(["delta", "interval"], 1);
  const delta = bound.get("delta");
  if (!delta) return missing(object, "a delta");
  const every = readPeriod(delta);
  const interval = readPeriod(bound.get("interval"));
  const schedule = every && deltaSchedule(every, object.name.includes("DataInterval"), delta);
  return schedule && { ...schedule, ...(interval && { interval }) };
}

export function deltaSchedule(
  every: Period,
  dataIntervals: boolean,
  { value, scope }: Field,
): TimeSchedule | undefined {
  const { months = 0, days = 0, seconds = 0 } = every;
  // The period may be made of a row's values, which the pass over a fleet's template lacks.
  if (!scope.rows.at(-1)?.row && scope.rows.length > 0 && value.kind === "mapping") return undefined;
  const length = (months * 30 + days) * 86_400 + seconds;
  if (length >= 1 && length <= LONGEST_SECONDS && seconds >= 0)
    return { kind: "delta", every, dataIntervals };
  return scope.pass.error(
    value,
    `A schedule's period must be ${length < 1 ? "a second or more" : "shorter"}.`,
  );
}

function eventsTimetable(object: TypedObject, zone: string): TimeSchedule | undefined {
  const bound = object.bind(["event_dates", "restrict_to_events", "presorted", "description"]);
  if (!bound.has("event_dates")) return missing(object, "event_dates");
  const times = readItems(bound.get("event_dates")).flatMap((event) => {
    const time = readDate(event, zone);
    if (typeof time === "object") event.scope.pass.error(event.value, "An event needs a fixed date.");
    return typeof time === "string" ? time : [];
  });
  const restrictToEvents = readBoolean(bound.get("restrict_to_events"));
  return { kind: "events", times, ...(restrictToEvents && { restrictToEvents }) };
}

function readPeriod(field: Field | undefined): Period | undefined {
  const object = field && objectOf(field);
  if (object?.name === "relativedelta") {
    return (
      periodOf(object) ??
      object.field.scope.pass.error(object.field.value, "This relativedelta is not a length of time.")
    );
  }
  const seconds = readDuration(field);
  return seconds === undefined ? undefined : { seconds };
}

function readImmediately(field: Field | undefined): true | Period | undefined {
  const flag = field?.value.kind === "scalar" ? booleanFromText(field.value.text) : undefined;
  return flag === undefined ? readPeriod(field) : flag || undefined;
}

function missing({ field, name }: TypedObject, what: string): undefined {
  return field.scope.pass.error(field.value, `This ${name} needs ${what}.`);
}
