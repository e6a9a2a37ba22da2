import type { AssetCondition, Period, Schedule } from "../../model/schedule.js";

const MOST_NAMED = 3;

/** A short text for listings. Import it from here to leave the time libraries unloaded. */
export function describeSchedule(schedule: Schedule): string {
  switch (schedule.kind) {
    case "manual":
      return "manual";
    case "once":
    case "continuous":
      return `@${schedule.kind}`;
    case "cron": {
      const zone = schedule.timezone === "UTC" ? "" : ` (${schedule.timezone})`;
      return `${shortList(schedule.expressions, "; ")}${zone}`;
    }
    case "delta":
      return `every ${describePeriod(schedule.every)}`;
    case "events":
      return count(new Set(schedule.times).size, "event");
    case "custom":
      return `${schedule.type.split(".").at(-1)} (Airflow only)`;
    case "assets": {
      const assets = `on ${describeCondition(schedule.condition)}`;
      return schedule.time ? `${describeSchedule(schedule.time)}, or ${assets}` : assets;
    }
  }
}

function describePeriod({ months = 0, days = 0, seconds = 0 }: Period): string {
  const total = days * 86_400 + seconds;
  const parts = Object.entries({
    month: months,
    day: Math.trunc(total / 86_400),
    hour: Math.trunc((total % 86_400) / 3600),
    minute: Math.trunc((total % 3600) / 60),
    second: Number((total % 60).toFixed(3)),
  }).filter(([, amount]) => amount !== 0);
  const text = parts.map(([unit, amount]) => count(amount, unit)).join(" ");
  return parts.length === 1 ? text.replace(/^1 /, "") : text;
}

function describeCondition(condition: AssetCondition, nested = false): string {
  if (typeof condition === "string") return condition;
  const [parts, separator] = "all" in condition ? [condition.all, " & "] : [condition.any, " | "];
  const isCompound = parts.length > 1;
  const text = shortList(
    parts.map((part) => describeCondition(part, isCompound || nested)),
    separator,
  );
  return nested && isCompound ? `(${text})` : text;
}

function shortList(items: readonly string[], separator: string): string {
  const rest = items.length - MOST_NAMED;
  return (rest > 1 ? [...items.slice(0, MOST_NAMED), `${rest} more`] : items).join(separator);
}

function count(amount: number, unit: string): string {
  return `${amount} ${unit}${amount === 1 ? "" : "s"}`;
}
