import type { Value } from "../../model/value.js";
import { fail } from "../error.js";
import { expected } from "../python/arguments.js";
import { spend } from "../python/budget.js";
import { type Py, PyObject, plain } from "../python/types.js";
import { DAY, digits, FIELD_NAMES, type Fields, fieldsOf, modulo, timeOf } from "./calendar.js";
import { strftime } from "./strftime.js";
import { fixedZone, offsetText, parseOffset, UTC, type Zone, zoneNamed } from "./zone.js";

/** `DateTime` is pendulum's, which Airflow gives to templates. It counts elapsed time where `datetime` moves the clock. */
export type MomentType = "date" | "time" | "datetime" | "DateTime";

const MOMENT_STEPS = 8;

/** A date, a time of day, or both. */
export class Moment extends PyObject {
  readonly fields: Fields;
  /** What the clock on the wall shows. A date's is midnight, and a time's is on the first day of 1970. */
  readonly clock: bigint;

  constructor(
    readonly typeName: MomentType,
    clock: bigint,
    readonly zone?: Zone,
    readonly offset = 0n,
  ) {
    super();
    spend(MOMENT_STEPS);
    this.clock =
      typeName === "time" ? modulo(clock, DAY) : typeName === "date" ? clock - modulo(clock, DAY) : clock;
    this.fields = fieldsOf(this.clock);
  }

  static atInstant(type: MomentType, instant: bigint, zone: Zone | undefined): Moment {
    // This refuses a time out of range before the zone is asked about it.
    fieldsOf(instant);
    const offset = zone?.offsetAt(instant) ?? 0n;
    return new Moment(type, instant + offset, zone, offset);
  }

  /** Of a repeated time, Python takes the first and pendulum the second. Pendulum moves a skipped time forward. */
  static atClock(type: MomentType, clock: bigint, zone: Zone | undefined): Moment {
    fieldsOf(clock);
    if (!zone || type === "date") return new Moment(type, clock);
    const [before, after] = zone.offsetsAround(clock);
    const candidates = type === "DateTime" ? [after, before] : [before, after];
    const offset = candidates.find((candidate) => zone.offsetAt(clock - candidate) === candidate);
    if (offset === undefined && type === "DateTime") return Moment.atInstant(type, clock - before, zone);
    return new Moment(type, clock, zone, offset ?? before);
  }

  /** With no zone, the clock is taken to be UTC's. */
  get instant(): bigint {
    return this.clock - this.offset;
  }

  withClock(clock: bigint): Moment {
    return Moment.atClock(this.typeName, clock, this.zone);
  }

  withFields(fields: Partial<Fields>): Moment {
    return this.withClock(timeOf({ ...this.fields, ...fields }));
  }

  plus(micros: bigint): Moment {
    if (this.typeName !== "DateTime") return this.withClock(this.clock + micros);
    return Moment.atInstant(this.typeName, this.instant + micros, this.zone);
  }

  isoformat(separator = "T", timespec = "auto"): string {
    const { year, month, day, hour, minute, second, microsecond } = this.fields;
    const date = `${digits(year, 4)}-${digits(month)}-${digits(day)}`;
    if (this.typeName === "date") return date;
    const length = TIMESPECS.get(timespec === "auto" ? (microsecond ? "microseconds" : "seconds") : timespec);
    if (!length) fail(`"${timespec}" is no timespec.`);
    const time = `${digits(hour)}:${digits(minute)}:${digits(second)}.${digits(microsecond, 6)}`.slice(
      0,
      length,
    );
    return (
      (this.typeName === "time" ? "" : date + separator) +
      time +
      (this.zone ? offsetText(this.offset, ":") : "")
    );
  }

  override str(): string {
    return this.isoformat(" ");
  }

  override repr(): string {
    const { typeName, fields, zone } = this;
    const end =
      typeName === "date" ? 3 : fields.microsecond ? 7 : fields.second || typeName === "DateTime" ? 6 : 5;
    const parts = FIELD_NAMES.slice(typeName === "time" ? 3 : 0, end).map((name) => String(fields[name]));
    if (zone) parts.push(`tzinfo=${zone.repr()}`);
    return `${typeName === "DateTime" ? "" : "datetime."}${typeName}(${parts.join(", ")})`;
  }

  override format(spec: string): string {
    return strftime(this, spec);
  }

  /** Moments compare and subtract only within a family. */
  get family(): string {
    if (this.typeName === "date" || this.typeName === "time") return this.typeName;
    return this.zone ? "datetime with a zone" : "datetime with no zone";
  }

  override rank(): readonly [string, bigint] {
    return [this.family, this.instant];
  }

  override toValue(): Value {
    const v = this.isoformat();
    if (this.typeName === "date" || this.typeName === "time") return { $: this.typeName, v };
    return this.zone && !this.zone.isFixed
      ? { $: "datetime", v, zone: this.zone.name }
      : { $: "datetime", v };
  }
}

const TIMESPECS = new Map(
  Object.entries({ hours: 2, minutes: 5, seconds: 8, milliseconds: 12, microseconds: 15 }),
);

export function asMoment(given: Py): Moment {
  const value = plain(given);
  return value instanceof Moment ? value : expected("a date", value);
}

/** A time of the run, as Airflow gives it. */
export function runTime(milliseconds: number): Moment {
  return new Moment("DateTime", BigInt(Math.round(milliseconds)) * 1000n, UTC);
}

const ISO_8601 =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[+-]\d\d(?::?\d\d){0,2})?)?$/;

export function parseIso(type: MomentType, text: string, zoneName?: string): Moment {
  const match = ISO_8601.exec(type === "time" ? `1970-01-01T${text}` : text);
  if (!match) fail(`"${text.slice(0, 60)}" is no ISO 8601 ${type.toLowerCase()}.`);
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match
    .slice(1, 7)
    .map((part) => Number(part ?? 0));
  const microsecond = Number((match[7] ?? "").padEnd(6, "0").slice(0, 6));
  const clock = timeOf({ year, month, day, hour, minute, second, microsecond });
  if (match[8] === undefined) return new Moment(type, clock);
  const offset = parseOffset(match[8]);
  return new Moment(type, clock, zoneName ? zoneNamed(zoneName) : fixedZone(offset), offset);
}
