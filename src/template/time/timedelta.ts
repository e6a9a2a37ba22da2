import type { Value } from "../../model/value.js";
import { fail } from "../error.js";
import { asNumber, computes, library } from "../python/arguments.js";
import { abs, floorDivide, fractionOf, type Numeric, roundDivide } from "../python/numbers.js";
import { methodOf } from "../python/objects.js";
import { type Callable, type Py, PyObject, plain } from "../python/types.js";
import { DAY, digits, HOUR, MINUTE, modulo, SECOND, WEEK } from "./calendar.js";

const PART_NAMES = ["days", "seconds", "microseconds"];

export class Timedelta extends PyObject {
  readonly typeName = "timedelta";

  constructor(readonly micros: bigint) {
    super();
    if (abs(micros) >= 1_000_000_000n * DAY) fail("The timedelta is longer than 999,999,999 days.");
  }

  /** Python's normal form, in which only the days can be negative. */
  #parts(): readonly [days: bigint, seconds: bigint, microseconds: bigint] {
    return [floorDivide(this.micros, DAY), modulo(this.micros, DAY) / SECOND, modulo(this.micros, SECOND)];
  }

  override str(): string {
    const [days, seconds, micros] = this.#parts();
    const clock = `${seconds / 3600n}:${digits((seconds / 60n) % 60n)}:${digits(seconds % 60n)}`;
    const before = days === 0n ? "" : `${days} day${abs(days) === 1n ? "" : "s"}, `;
    return before + clock + (micros === 0n ? "" : `.${digits(micros, 6)}`);
  }

  override repr(): string {
    const parts = this.#parts().flatMap((part, index) => (part === 0n ? [] : `${PART_NAMES[index]}=${part}`));
    return `datetime.timedelta(${parts.join(", ") || "0"})`;
  }

  override isTrue(): boolean {
    return this.micros !== 0n;
  }

  override attribute(name: string): Py | undefined {
    return this.#parts()[PART_NAMES.indexOf(name)] ?? methodOf(this, METHODS, name);
  }

  override attributeNames(): Iterable<string> {
    return [...PART_NAMES, ...METHODS.keys()];
  }

  override rank(): readonly [string, bigint] {
    return ["timedelta", this.micros];
  }

  override toValue(): Value {
    const [days, seconds, micros] = this.#parts();
    return { $: "timedelta", v: [Number(days), Number(seconds), Number(micros)] };
  }
}

function measures(measure: (micros: bigint) => Py): Callable {
  return computes("self", (self) => measure((plain(self) as Timedelta).micros));
}

// All but the first are pendulum's, for the difference of two dates.
const METHODS = library({
  total_seconds: measures((micros) => Number(micros) / 1e6),
  total_minutes: measures((micros) => Number(micros) / 6e7),
  total_hours: measures((micros) => Number(micros) / 36e8),
  total_days: measures((micros) => Number(micros) / 864e8),
  in_seconds: measures((micros) => micros / SECOND),
  in_minutes: measures((micros) => micros / MINUTE),
  in_hours: measures((micros) => micros / HOUR),
  in_days: measures((micros) => micros / DAY),
  in_weeks: measures((micros) => micros / WEEK),
});

/** `amount × unit`, to the nearest microsecond. */
export function scaled(unit: bigint, amount: Numeric): bigint {
  const [numerator, denominator] = fractionOf(amount);
  return roundDivide(unit * numerator, denominator);
}

/** The total of each amount in its unit. An amount that is left out counts as none. */
export function totalOf(units: readonly bigint[], amounts: readonly (Py | undefined)[]): bigint {
  return units.reduce((total, unit, index) => {
    const amount = amounts[index];
    return amount === undefined ? total : total + scaled(unit, asNumber(amount));
  }, 0n);
}

export const newTimedelta = computes(
  "days? seconds? microseconds? milliseconds? minutes? hours? weeks?",
  (...amounts) => new Timedelta(totalOf([DAY, SECOND, 1n, 1000n, MINUTE, HOUR, WEEK], amounts)),
);
