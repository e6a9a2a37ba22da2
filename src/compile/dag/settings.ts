import type { Arg } from "../../model/arg.js";
import type { Task, TaskSettings } from "../../model/dag.js";
import { parseRate } from "../../model/rate.js";
import { TRIGGER_RULES, type TriggerRule } from "../../model/states.js";
import { readAssets } from "../dag-factory/assets.js";
import { OLD_TRIGGER_RULES } from "../dag-factory/old-keys.js";
import { type Fields, noteKey } from "../keys/fields.js";
import { SETTING_KEYS, TASK_DEFAULTS, WEIGHT_RULES } from "../keys/task.js";
import { readArg } from "../read/arg.js";
import { mismatch, readBoolean, readChoice, readInteger, readText } from "../read/basic.js";
import { readCallbacks, TASK_EVENTS } from "../read/callbacks.js";
import { mergeParams, readParams } from "../read/params.js";
import { isEmptyCell, resolve } from "../read/resolve.js";
import { mentionsRow, rowUseOf } from "../read/row-reads.js";
import { readDate, readDuration } from "../read/time.js";
import { readZone } from "../read/zone.js";
import { type Field, withValue } from "../scope.js";
import { isNull } from "../yaml/index.js";
import { readUnused } from "./unused.js";

type Structure = "id" | "inLanes" | "upstream" | "group" | "operator" | "args" | "laneSettings";
export type SettingValues = Omit<Task, Structure>;
type Draft = { -readonly [name in keyof SettingValues]: SettingValues[name] };

/** What a task has from its own keys and from each `default_args` around it. */
export interface Settings {
  readonly values: SettingValues;
  readonly zone: string;
  /** Settings that read a lane's row, and are left for the engine. */
  readonly perLane: ReadonlyMap<keyof TaskSettings, Field>;
  readonly label?: Field;
}

export function baseSettings(zone: string): Settings {
  return { values: TASK_DEFAULTS, zone, perLane: new Map() };
}

type Reader = {
  [name in keyof Draft]-?: readonly [name, (field: Field, zone: string) => Draft[name] | undefined];
}[keyof Draft];

const whenTrue = (field: Field): true | undefined => readBoolean(field) || undefined;
const positive = (field: Field): number | undefined => readInteger(field, 1);
const duration = (field: Field): number | undefined => readDuration(field);

const READERS = new Map<string, Reader>(
  Object.entries({
    trigger_rule: ["triggerRule", readTriggerRule],
    retries: ["retries", (field) => readInteger(field, 0)],
    retry_delay: ["retryDelaySeconds", duration],
    retry_exponential_backoff: ["exponentialBackoff", whenTrue],
    max_retry_delay: ["maxRetryDelaySeconds", duration],
    execution_timeout: ["timeoutSeconds", readTimeout],
    pool: ["pool", readText],
    pool_slots: ["poolSlots", positive],
    rate_limit: ["rateLimit", readRateLimit],
    priority_weight: ["priority", (field) => readInteger(field)],
    weight_rule: ["weightRule", (field) => readChoice(field, WEIGHT_RULES)],
    queue: ["queue", readText],
    max_active_tis_per_dag: ["maxActivePerDag", positive],
    max_active_tis_per_dagrun: ["maxActivePerRun", positive],
    reuse_process: ["reuseProcess", whenTrue],
    depends_on_past: ["dependsOnPast", whenTrue],
    wait_for_downstream: ["waitForDownstream", whenTrue],
    start_date: ["startDate", readDate],
    end_date: ["endDate", readDate],
    do_xcom_push: ["keepsOutput", readBoolean],
    multiple_outputs: ["multipleOutputs", readBoolean],
    owner: ["owner", readText],
    inlets: ["inlets", readAssets],
    outlets: ["outlets", readAssets],
  } satisfies Record<string, Reader>),
);

const PER_LANE: ReadonlySet<string> = new Set<keyof TaskSettings>([
  "retries",
  "retryDelaySeconds",
  "maxRetryDelaySeconds",
  "timeoutSeconds",
  "priority",
  "pool",
  "poolSlots",
  "rateLimit",
  "queue",
]);

/** Lays the settings among `fields` over those that are inherited. Null gives the default back. */
export function applySettings(inherited: Settings, fields: Fields): Settings {
  const own = [...fields.values()].filter(({ name }) => Object.hasOwn(SETTING_KEYS, name));
  if (own.length === 0) return inherited;
  const zone = readZone(fields.get("timezone")) ?? inherited.zone;
  const values: Draft = { ...inherited.values };
  const perLane = new Map(inherited.perLane);
  for (const field of own) {
    noteKey(field, SETTING_KEYS);
    const reader = READERS.get(field.name);
    if (reader) applyOne(field, reader, zone, values, perLane);
    else applyOther(field, values);
  }
  if (own.some(({ name }) => name.includes("_callback"))) {
    put(values, "callbacks", readCallbacks(fields, TASK_EVENTS, values.callbacks));
  }
  if (values.waitForDownstream) values.dependsOnPast = true;
  return { values, zone, perLane, label: fields.get("map_index_template") ?? inherited.label };
}

function applyOne(
  field: Field,
  [name, read]: Reader,
  zone: string,
  values: Draft,
  perLane: Map<string, Field>,
): void {
  if (
    PER_LANE.has(name) &&
    mentionsRow(field.value, field.scope) &&
    rowUseOf(field.value, field.scope)?.readsLane
  ) {
    perLane.set(name, field);
    return;
  }
  const node = resolve(field);
  // An empty cell says nothing, so what is inherited stays.
  if (!node || isEmptyCell(node)) return;
  perLane.delete(name);
  const fallback = (TASK_DEFAULTS as Partial<Draft>)[name];
  put(values, name, read(withValue(field, node), zone) ?? fallback);
}

function applyOther(field: Field, values: Draft): void {
  const { unused } = SETTING_KEYS[field.name] ?? {};
  if (field.name === "params") values.params = mergeParams(values.params ?? [], readParams(field));
  else if (field.name === "doc_md") put(values, "doc", readDoc(field));
  else if (unused) {
    const { [field.name]: _inherited, ...others } = values.airflowOnly ?? {};
    const value = readUnused(field, unused);
    const airflowOnly = value === undefined ? others : { ...others, [field.name]: value };
    put(values, "airflowOnly", Object.keys(airflowOnly).length > 0 ? airflowOnly : undefined);
  }
}

function put(values: Draft, name: keyof Draft, value: unknown): void {
  if (value === undefined) delete values[name];
  else (values as Record<string, unknown>)[name] = value;
}

/** A doc keeps its `$VAR` unfilled, so that no secret is stored with it. */
export function readDoc(field: Field): Arg | undefined {
  const { value } = field;
  if (isNull(value)) return undefined;
  return readArg(withValue(field, value.kind === "scalar" ? { ...value, plain: false } : value), {
    jinja: false,
  });
}

export function readTriggerRule(field: Field | undefined): TriggerRule | undefined {
  const value = field?.value;
  const current =
    value?.kind === "scalar" && Object.hasOwn(OLD_TRIGGER_RULES, value.text) && OLD_TRIGGER_RULES[value.text];
  if (!field || !current) return readChoice(field, TRIGGER_RULES);
  field.scope.pass.differs(value, `"${value.text}" is an old spelling of "${current}", and is honoured.`);
  return readChoice(withValue(field, { ...value, text: current }), TRIGGER_RULES);
}

export function readTimeout(field: Field | undefined): number | undefined {
  const seconds = readDuration(field);
  if (!field || seconds !== 0) return seconds;
  return field.scope.pass.error(
    field.value,
    `"${field.name}" must be longer than zero.`,
    "For no limit, write null.",
  );
}

function readRateLimit(field: Field): string | undefined {
  const text = readText(field)?.trim();
  if (text === undefined || parseRate(text) || /^[\p{L}_][\p{L}\p{N}_.-]*$/u.test(text)) return text;
  return mismatch(field, field.value, "the name of a limit, or a rate such as 5/s or 60/min");
}
