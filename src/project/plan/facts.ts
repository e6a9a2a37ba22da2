import { describeSchedule } from "../../core/timetable/describe.js";
import { type Arg, type ArgLeaf, type Callable, describeCallable } from "../../model/arg.js";
import {
  type Callback,
  type Dag,
  type Expansion,
  type FleetMember,
  type Group,
  type LaneGroup,
  type Param,
  partId,
  type Task,
} from "../../model/dag.js";
import type { DateBound, Schedule } from "../../model/schedule.js";
import { entriesOf, itemsOf } from "../../model/value.js";
import { snakeCase } from "../../sdk/options.js";
import { describeArg, describeDate, describeSeconds } from "../describe-values.js";

/** What a part of a DAG says, as text, under the keys that its author would write. */
export type Facts = ReadonlyMap<string, string>;

type Entries = readonly (readonly [key: string, text: string])[];
/** A field with no spelling here is shown under its own name, in snake case, so that no change is missed. */
type Spellings<Part> = {
  readonly [field in keyof Part]?: string | ((value: NonNullable<Part[field]>) => Entries);
};

const hidden = (): Entries => [];
const seconds = (key: string) => (value: number) => [[key, describeSeconds(value)]] as const;
const date = (key: string) => (value: DateBound) => [[key, describeDate(value)]] as const;
const dependencies = (ids: readonly string[]): Entries => [
  ["dependencies", `[${ids.map(partId).toSorted().join(", ")}]`],
];

const SHARED = {
  id: hidden,
  doc: "doc_md",
  params: paramEntries,
  startDate: date("start_date"),
  endDate: date("end_date"),
  callbacks: callbackEntries,
  airflowOnly: (args: Readonly<Record<string, Arg>>) => flatten("", args),
};

const DAG: Spellings<Dag> = {
  ...SHARED,
  tasks: hidden,
  groups: hidden,
  laneGroups: hidden,
  displayName: "dag_display_name",
  docFunction: (callback) => [["doc_md_python_callable", describeCallback(callback)]],
  startsPaused: "is_paused_upon_creation",
  runTimeoutSeconds: seconds("dagrun_timeout"),
  fleet: fleetEntries,
  templates: ({ native, airflow2Names, searchPath, macros = {} }) => [
    ["render_template_as_native_obj", String(native)],
    ["Airflow 2's template names", airflow2Names ? "kept" : "not kept"],
    ["template_searchpath", describeArg(searchPath)],
    ...flatten("", { ...(Object.keys(macros).length > 0 && { user_defined_macros: macros }) }),
  ],
};

const TASK: Spellings<Task> = {
  ...SHARED,
  upstream: dependencies,
  group: "task_group_name",
  inLanes: "in the lanes of",
  callable: (callable: Callable) => [["call", describeCallable(callable)]],
  args: argumentEntries,
  expansion: expansionEntries,
  keepsOutput: "do_xcom_push",
  exponentialBackoff: "retry_exponential_backoff",
  maxActivePerDag: "max_active_tis_per_dag",
  maxActivePerRun: "max_active_tis_per_dagrun",
  retryDelaySeconds: seconds("retry_delay"),
  maxRetryDelaySeconds: seconds("max_retry_delay"),
  timeoutSeconds: seconds("execution_timeout"),
  priority: "priority_weight",
};

const LANES: Spellings<LaneGroup> = {
  id: hidden,
  upstream: dependencies,
  inLanes: "in the lanes of",
  rows: (rows) => [["for_each.rows", describeArg(rows)]],
  as: "for_each.as",
  key: "for_each.key",
  where: "for_each.where",
  maxActive: "for_each.max_active",
  columns: (columns) => columns.flatMap(({ name, ...rules }) => flatten(`for_each.columns.${name}`, rules)),
  tolerateFailures: (limit) => [
    ["for_each.tolerate_failures", "percent" in limit ? `${limit.percent}%` : String(limit.count)],
  ],
};

export const dagFacts = (dag: Dag): Facts =>
  factsOf(dag, { ...DAG, schedule: (schedule) => scheduleEntries(schedule, dag.timezone) });
export const taskFacts = (task: Task): Facts => factsOf(task, TASK);
export const groupFacts = (group: Group): Facts =>
  factsOf(group, { id: hidden, parent: "parent_group_name" });
export const laneFacts = (lanes: LaneGroup): Facts => factsOf(lanes, LANES);

/** The rows of lanes that are known before the run, by their keys. */
export function laneRows({ rows, key, crossProduct }: LaneGroup): Facts | undefined {
  if (crossProduct) return undefined;
  const keyOf = (row: Arg): Arg => entriesOf<ArgLeaf>(row)?.find(([name]) => name === key)?.[1] ?? row;
  const entries =
    itemsOf<ArgLeaf>(rows)?.map((row) => [keyOf(row), row] as const) ?? entriesOf<ArgLeaf>(rows);
  return entries && new Map(entries.map(([name, row]) => [describeArg(name), describeArg(row)]));
}

function factsOf<Part extends object>(part: Part, spellings: Spellings<Part>): Facts {
  const fields = Object.entries(part).filter(([, value]) => value !== undefined);
  return new Map(
    fields.flatMap(([field, value]) => {
      const spelling = spellings[field as keyof Part];
      return typeof spelling === "function" ? spelling(value) : flatten(spelling ?? snakeCase(field), value);
    }),
  );
}

function flatten(key: string, arg: Arg): Entries {
  const entries = entriesOf<ArgLeaf>(arg);
  if (!entries || (entries.length === 0 && key !== "")) return [[key, describeArg(arg)]];
  return entries.flatMap(([name, part]) =>
    flatten(`${key}${key && "."}${typeof name === "string" ? name : describeArg(name)}`, part),
  );
}

function argumentEntries(args: Task["args"]): Entries {
  const shortForms = new Map([
    ["command", "run"],
    ["op_kwargs", "args"],
  ]);
  return Object.entries(args).flatMap(([name, arg]) => flatten(shortForms.get(name) ?? name, arg));
}

function expansionEntries(expansion: Expansion): Entries {
  const label = expansion.label === undefined ? [] : flatten("map_index_template", expansion.label);
  if (expansion.kind === "kwargs") return [["expand_kwargs", describeArg(expansion.items)], ...label];
  return [
    ...expansion.inputs.map(([name, items]) => [`expand.${name}`, describeArg(items)] as const),
    ...label,
  ];
}

function paramEntries(params: readonly Param[]): Entries {
  return params.flatMap(({ name, default: value, ...rest }) => [
    [`params.${name}`, value === undefined ? "required" : describeArg(value)] as const,
    ...Object.entries(rest).flatMap(([field, part]) => flatten(`params.${name} ${field}`, part)),
  ]);
}

function callbackEntries(callbacks: Readonly<Record<string, readonly Callback[]>>): Entries {
  return Object.entries(callbacks).map(([event, list]) => [
    `on_${event}_callback`,
    list.map(describeCallback).join(", "),
  ]);
}

function describeCallback({ callable, args }: Callback): string {
  return `${describeCallable(callable)}${args ? ` ${describeArg(args)}` : ""}`;
}

function fleetEntries({ template, as, key, row }: FleetMember): Entries {
  return [["fleet", template], ["row key", describeArg(key)], ...flatten(as, row)];
}

/** The short description leaves things out, which follow it. */
function scheduleEntries(schedule: Schedule, dagZone: string): Entries {
  const time = schedule.kind === "assets" ? schedule.time : schedule;
  const { kind, timezone, every, expressions, dataIntervals, ...rest }: Readonly<Record<string, unknown>> = {
    ...time,
  };
  // The DAG's zone is a key of its own, and would make one edit of a fleet read as many.
  const summary = describeSchedule(schedule).replace(` (${dagZone})`, "");
  const isCut = /\d+ more/.test(summary);
  const details = {
    ...rest,
    ...(timezone === "UTC" && dagZone !== "UTC" && { timezone }),
    ...(isCut && { expressions, assets: "condition" in schedule && schedule.condition }),
  };
  return [
    ["schedule", `${summary}${dataIntervals ? ", with data intervals" : ""}`],
    ...Object.entries(details).flatMap(([field, part]) =>
      part ? flatten(`schedule.${snakeCase(field)}`, part as Arg) : [],
    ),
  ];
}
