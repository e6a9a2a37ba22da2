import type { Task, TaskSettings } from "../../model/dag.js";
import { UserError } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import { renderRows, valueText } from "../../template/index.js";
import { parseDuration } from "../duration.js";

interface SettingType {
  readonly name: string;
  readonly wants: string;
  read(text: string): string | number | undefined;
}

const whole = (name: string, least: number): SettingType => ({
  name,
  wants: Number.isFinite(least) ? `a whole number of ${least} or more` : "a whole number",
  read: (text) => (/^-?\d+$/.test(text) && Number(text) >= least ? Number(text) : undefined),
});
const duration = (name: string): SettingType => ({ name, wants: "a duration", read: parseDuration });
const word = (name: string): SettingType => ({ name, wants: "a name", read: (text) => text });

const TYPES: Record<keyof TaskSettings, SettingType> = {
  retries: whole("retries", 0),
  retryDelaySeconds: duration("retry_delay"),
  maxRetryDelaySeconds: duration("max_retry_delay"),
  timeoutSeconds: duration("execution_timeout"),
  priority: whole("priority_weight", -Infinity),
  pool: word("pool"),
  poolSlots: whole("pool_slots", 1),
  rateLimit: word("rate_limit"),
  queue: word("queue"),
};

const variants = new WeakMap<Task, Map<string, TaskSettings>>();

/** A task's settings in one lane. Lanes with equal settings share one object, and so one queue. */
export function settingsInLane(task: Task, rows: Readonly<Record<string, Value>>): TaskSettings {
  if (!task.laneSettings) return task;
  const own = Object.entries(task.laneSettings).flatMap(([setting, source]) => {
    const value = renderRows(source, rows);
    const text = value === null ? "" : valueText(value).trim();
    if (text === "") return [];
    const type = TYPES[setting as keyof TaskSettings];
    const read = type.read(text);
    if (read === undefined)
      throw new UserError(`${type.name} must be ${type.wants}, but the row gives "${text}"`);
    return [[setting, read] as const];
  });
  const known = variants.get(task) ?? new Map<string, TaskSettings>();
  variants.set(task, known);
  const signature = JSON.stringify(own);
  const settings = known.get(signature) ?? { ...task, ...Object.fromEntries(own) };
  known.set(signature, settings);
  return settings;
}
