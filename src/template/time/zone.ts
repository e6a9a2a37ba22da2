import { fail } from "../error.js";
import { asString } from "../python/arguments.js";
import { spend } from "../python/budget.js";
import { abs, floorDivide } from "../python/numbers.js";
import { type Py, PyObject, plain } from "../python/types.js";
import { DAY, digits, HOUR, MINUTE, SECOND } from "./calendar.js";

const INTL_STEPS = 40;
const NEW_FORMAT_STEPS = 1000;

// Intl knows an abbreviation only in the locales that use it. These are the ones that tzdata has too.
const ABBREVIATING_LOCALES = ["en-US", "en-GB", "en-AU", "en-NZ", "en-IN", "en-ZA", "en-HK", "ja-JP"];
const ABBREVIATION = /^(?:(?:[ECMPAH]|AK|A[ECW]|NZ)[SD]T|[CEW]ES?T|GMT|UTC|BST|IST|JST|HKT|SAST|[CEW]AT)$/;

export class Zone extends PyObject {
  readonly typeName = "timezone";

  constructor(
    readonly name: string,
    /** A fixed offset from UTC, or the rules of a named zone. */
    private readonly rules: bigint | Intl.DateTimeFormat,
  ) {
    super();
  }

  get isFixed(): boolean {
    return typeof this.rules === "bigint";
  }

  offsetAt(instant: bigint): bigint {
    if (typeof this.rules === "bigint") return this.rules;
    return parseOffset(zoneNameAt(this.rules, instant).slice("GMT".length));
  }

  /** The offsets in force just before and just after a time on the clock. They differ near a change. */
  offsetsAround(clock: bigint): readonly [before: bigint, after: bigint] {
    return [this.offsetAt(clock - DAY), this.offsetAt(clock + DAY)];
  }

  abbreviationAt(instant: bigint): string {
    if (this.isFixed) return this.name;
    for (const locale of ABBREVIATING_LOCALES) {
      spend(NEW_FORMAT_STEPS);
      const name = zoneNameAt(
        new Intl.DateTimeFormat(locale, { timeZone: this.name, timeZoneName: "short" }),
        instant,
      );
      if (ABBREVIATION.test(name)) return name;
    }
    fail(`No abbreviation is known for ${this.name}. Print the offset with %z.`);
  }

  override str(): string {
    return this.name;
  }

  override repr(): string {
    return `Timezone('${this.name}')`;
  }

  override attribute(name: string): Py | undefined {
    return name === "name" || name === "key" ? this.name : undefined;
  }

  override rank(): readonly [string, string] {
    return ["timezone", this.name];
  }
}

function zoneNameAt(format: Intl.DateTimeFormat, instant: bigint): string {
  spend(INTL_STEPS);
  const parts = format.formatToParts(Number(floorDivide(instant, SECOND)) * 1000);
  return parts.find(({ type }) => type === "timeZoneName")?.value ?? "";
}

export const UTC = new Zone("UTC", 0n);

const MAX_CACHED_ZONES = 1000;
const zones = new Map<string, Zone>();

export function zoneNamed(name: string): Zone {
  if (name.toUpperCase() === "UTC") return UTC;
  const zone = zones.get(name) ?? new Zone(name, rulesOf(name));
  if (zones.size < MAX_CACHED_ZONES) zones.set(name, zone);
  return zone;
}

function rulesOf(timeZone: string): Intl.DateTimeFormat {
  spend(NEW_FORMAT_STEPS);
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    fail(`"${timeZone.slice(0, 60)}" is no time zone. Use a name such as Europe/Paris.`);
  }
}

export function asZone(given: Py): Zone {
  const value = plain(given);
  return value instanceof Zone ? value : zoneNamed(asString(value));
}

export function fixedZone(offset: bigint): Zone {
  if (abs(offset) >= DAY) fail("An offset from UTC must be under 24 hours.");
  return offset === 0n ? UTC : new Zone(offsetText(offset, ":"), offset);
}

/** Reads `+01`, `-0530` or `+05:30`. Anything with no digits, such as `Z`, is UTC. */
export function parseOffset(text: string): bigint {
  const [hours = 0n, minutes = 0n, seconds = 0n] = text.match(/\d\d/g)?.map(BigInt) ?? [];
  return (hours * HOUR + minutes * MINUTE + seconds * SECOND) * (/^[-−]/.test(text) ? -1n : 1n);
}

export function offsetText(offset: bigint, separator: string): string {
  const size = abs(offset);
  const seconds = (size % MINUTE) / SECOND;
  const parts = [size / HOUR, (size % HOUR) / MINUTE, ...(seconds > 0n ? [seconds] : [])];
  return (offset < 0n ? "-" : "+") + parts.map((part) => digits(part)).join(separator);
}
