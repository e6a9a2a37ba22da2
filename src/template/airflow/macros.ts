import { parseJson } from "../../model/json.js";
import type { Value } from "../../model/value.js";
import { fail } from "../error.js";
import { fromValue, Scalar } from "../evaluate/convert.js";
import { indentation } from "../filters/text.js";
import { asNumber, asString, computes, isNone } from "../python/arguments.js";
import { spend } from "../python/budget.js";
import { isTrue } from "../python/compare.js";
import { dumpJson } from "../python/json.js";
import { moduleOf } from "../python/objects.js";
import { str } from "../python/print.js";
import { unpack } from "../python/sequences.js";
import type { Py } from "../python/types.js";
import { givenFields, optionalZone } from "../time/attributes.js";
import { DAY, MIDNIGHT, SECOND, timeOf, WEEKDAYS } from "../time/calendar.js";
import { asMoment, Moment, parseIso } from "../time/moment.js";
import { newRelativedelta, Weekday } from "../time/relativedelta.js";
import { strftime } from "../time/strftime.js";
import { strptime } from "../time/strptime.js";
import { newTimedelta, scaled } from "../time/timedelta.js";
import { asZone, UTC } from "../time/zone.js";

/** `what` names the text in a message, which never quotes it: it may be a secret. */
export function readJson(text: string, what: string): Value {
  try {
    return parseJson(text);
  } catch {
    fail(`${what} is not valid JSON.`);
  }
}

function dumps(value: Py, indent: Py = null, separators: Py = null, sorts: Py = false, ascii: Py = true): Py {
  return dumpJson(value, {
    indent: isNone(indent) ? undefined : indentation(indent),
    separators: isNone(separators) ? undefined : unpack(separators, 2).map(asString),
    sortsKeys: isTrue(sorts),
    asciiOnly: isTrue(ascii),
  });
}

const json = moduleOf("json", {
  dumps: computes("obj indent? separators? sort_keys? ensure_ascii?", dumps),
  loads: computes("s", (text) => {
    spend(asString(text).length);
    return fromValue(readJson(asString(text), "The text"));
  }),
});

function now(zone: Py = null): Moment {
  return Moment.atInstant("datetime", BigInt(Date.now()) * 1000n, optionalZone(zone));
}

function fromTimestamp(seconds: Py, zone: Py = null): Moment {
  return Moment.atInstant("datetime", scaled(SECOND, asNumber(seconds)), optionalZone(zone));
}

const fromIso = computes("date_string", (text) => parseIso("datetime", asString(text)));

const datetime = moduleOf(
  "datetime",
  {
    now: computes("tz?", now),
    utcnow: computes("", now),
    today: computes("", now),
    fromtimestamp: computes("timestamp tz?", fromTimestamp),
    utcfromtimestamp: computes("timestamp", fromTimestamp),
    fromisoformat: fromIso,
    strptime: computes("date_string format", (text, format) => strptime(asString(text), asString(format))),
    strftime: computes("self format", (self, format) => strftime(asMoment(self), asString(format))),
  },
  computes("year month day hour? minute? second? microsecond? tzinfo?", (...values) => {
    const clock = timeOf({ year: 0, month: 0, day: 0, ...MIDNIGHT, ...givenFields(values) });
    return Moment.atClock("datetime", clock, optionalZone(values[7] ?? null));
  }),
);

const weekdays = WEEKDAYS.map((_, index) => new Weekday(index)).map((day) => [day.repr(), day]);

const dateutil = moduleOf("dateutil", {
  relativedelta: moduleOf("relativedelta", {
    relativedelta: newRelativedelta,
    ...Object.fromEntries(weekdays),
  }),
  parser: moduleOf("parser", { parse: fromIso, isoparse: fromIso }),
  tz: moduleOf("tz", { UTC, tzutc: computes("", () => UTC), gettz: computes("name", asZone) }),
});

export const MACROS = moduleOf("macros", {
  ds_add: computes("ds days", (ds, days) => {
    if (!isTrue(days)) return str(ds);
    return strftime(strptime(str(ds), "%Y-%m-%d").plus(scaled(DAY, asNumber(days))), "%Y-%m-%d");
  }),
  ds_format: computes("ds input_format output_format", (ds, input, output) =>
    strftime(strptime(str(ds), asString(input)), asString(output)),
  ),
  datetime,
  timedelta: newTimedelta,
  dateutil,
  json,
  random: computes("", () => Math.random()),
  uuid: moduleOf("uuid", { uuid4: computes("", () => new Scalar("uuid", crypto.randomUUID())) }),
  time: moduleOf("time", {
    time: computes("", () => Date.now() / 1000),
    time_ns: computes("", () => BigInt(Date.now()) * 1_000_000n),
    strftime: computes("format", (format) => strftime(now(UTC), asString(format))),
  }),
});
