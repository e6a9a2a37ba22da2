import { fail } from "../error.js";
import { fromOutside } from "../evaluate/convert.js";
import type { Names } from "../evaluate/frame.js";
import { DATE_STAMPS } from "../filters/dates.js";
import { members } from "../python/objects.js";
import { Dict, type Py } from "../python/types.js";
import { DAY } from "../time/calendar.js";
import { type Moment, runTime } from "../time/moment.js";
import { Connections } from "./connections.js";
import { MACROS } from "./macros.js";
import {
  type Context,
  dagObject,
  dagRunObject,
  own,
  RUN_NAMES,
  settings,
  TaskObject,
  taskInstanceObject,
} from "./objects.js";
import { Variables } from "./outside.js";

type Read<Result> = (context: Context) => Result;

const logicalDate = RUN_NAMES.logical_date;

const NAMES = members<Context>({
  ...RUN_NAMES,
  ...Object.fromEntries(
    Object.entries(DATE_STAMPS).map(([name, stamp]) => [
      name,
      (context: Context) => stamp(logicalDate(context)),
    ]),
  ),
  ...settings({
    task_instance_key_str: (context) =>
      `${context.dag.id}__${context.task.id}__${DATE_STAMPS.ds_nodash(logicalDate(context))}`,
  }),
  params: (context) => context.readParams(),
  dag: dagObject,
  dag_run: dagRunObject,
  task: (context) => new TaskObject(context),
  ti: taskInstanceObject,
  task_instance: taskInstanceObject,
  task_reschedule_count: ({ attempt }) => BigInt(attempt.postponed?.count ?? 0),
  map_index_template: ({ task }) => task.expansion?.label ?? null,
  macros: () => MACROS,
  conn: ({ lookups }) => new Connections(lookups),
  var: ({ outside }) =>
    Dict.of(["json", "value"].map((kind) => [kind, new Variables(outside, kind === "json")])),
});

// For a run that was started by hand, Airflow 2 gives the logical date as both its neighbours.
const nextDate: Read<Moment> = ({ run }) =>
  runTime(run.type === "manual" ? run.logicalDate : run.dataIntervalEnd);
const previousDate: Read<Moment> = ({ run, lookups }) => {
  const time = run.type === "manual" ? run.logicalDate : lookups.previousLogicalDate?.();
  return runTime(time ?? fail("The date of the run before is not known here."));
};

function stampsOf(prefix: string, date: Read<Moment>): Record<string, Read<Py>> {
  return {
    [`${prefix}_ds`]: (context) => DATE_STAMPS.ds(date(context)),
    [`${prefix}_ds_nodash`]: (context) => DATE_STAMPS.ds_nodash(date(context)),
  };
}

const AIRFLOW_2_NAMES = members<Context>({
  execution_date: logicalDate,
  next_execution_date: nextDate,
  prev_execution_date: previousDate,
  ...stampsOf("next", nextDate),
  ...stampsOf("prev", previousDate),
  ...stampsOf("yesterday", (context) => logicalDate(context).plus(-DAY)),
  ...stampsOf("tomorrow", (context) => logicalDate(context).plus(DAY)),
  test_mode: () => false,
});

const REPLACEMENTS: readonly (readonly [prefix: string, replacement: string])[] = [
  ["execution", "logical_date"],
  ["next", "data_interval_end"],
  ["yesterday", "macros.ds_add(ds, -1)"],
  ["tomorrow", "macros.ds_add(ds, 1)"],
];
const UNSUPPORTED = /^(?:inlets|outlets|(?:inlet|outlet|triggering_\w+)_events|prev_\w+_success)$/;

export function builtInNames(airflow2Names: boolean): string[] {
  return [...NAMES.keys(), ...(airflow2Names ? AIRFLOW_2_NAMES.keys() : [])];
}

export function explainName(name: string): string | undefined {
  if (name === "conf") return "A run's conf is dag_run.conf.";
  if (UNSUPPORTED.test(name)) return "dagfleet does not provide it.";
  if (!AIRFLOW_2_NAMES.has(name)) return undefined;
  const replacement = REPLACEMENTS.find(([prefix]) => name.startsWith(prefix))?.[1];
  return `Airflow 3 removed it.${replacement ? ` Use ${replacement}.` : ""}`;
}

/** Airflow's template context. The rows come first, so that an `as` name always means its row. */
export function contextNames(context: Context, rows: Names): Names {
  const { airflow2Names, macros } = context.dag.templates;
  return {
    get(name) {
      const row = rows.get(name);
      if (row !== undefined) return row;
      const added = own(context.added, name);
      if (added !== undefined) return fromOutside(added, "task");
      const read = NAMES.get(name) ?? (airflow2Names ? AIRFLOW_2_NAMES.get(name) : undefined);
      if (read) return read(context);
      const macro = own(macros, name);
      return macro === undefined ? undefined : context.readArg(macro, undefined);
    },
    list: () => [...rows.list(), ...NAMES.keys(), ...Object.keys(macros ?? {})],
    explain: explainName,
  };
}
