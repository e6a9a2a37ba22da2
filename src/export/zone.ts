import { Info } from "luxon";
import { memoise } from "../core/timetable/memoise.js";
import type { DagFile } from "./dag-file.js";
import { call, type Py, str } from "./python.js";

/** A region and a place, with the capitals that the time zone database gives them. */
const AS_LISTED = /^UTC$|^([A-Z][\w+-]*\/)+[A-Z][\w+-]*[a-z][\w+-]*$/;

/** What Airflow takes as a `timezone` or a `tz`. It knows a name in only one letter case, and an offset as seconds. */
export function zoneOf(file: DagFile, name: string): Py {
  const found = nameOrOffset(name);
  return typeof found === "string" ? str(found) : zoneObjectOf(file, name);
}

export function zoneObjectOf(file: DagFile, name: string): Py {
  const found = nameOrOffset(name);
  return call(`${file.use("pendulum")}.timezone`, [typeof found === "string" ? str(found) : String(found)]);
}

const nameOrOffset = memoise(1024, lookUp);

function lookUp(name: string): string | number {
  const zone = Info.normalizeZone(name);
  if (zone.isUniversal) return zone.offset(0) * 60 || "UTC";
  const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions();
  // Node may answer with a zone's older name, such as Asia/Calcutta.
  return timeZone.toLowerCase() !== name.toLowerCase() && AS_LISTED.test(name) ? name : timeZone;
}
