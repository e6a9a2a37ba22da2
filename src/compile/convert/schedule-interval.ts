import { describeCallable } from "../../model/arg.js";
import type { Dag } from "../../model/dag.js";
import { contextNames } from "../../runtime/python/context-names.js";
import type { CompiledDag } from "../compiled-dag.js";
import { childOf, type Node } from "../yaml/index.js";

/** Why an old spelling stays. */
export interface Left {
  readonly why: string;
  readonly hint?: string;
}

/** An object that takes the old value as its argument `inner`. */
interface Timetable {
  readonly fields: Readonly<Record<string, string>>;
  readonly inner: string;
}

const TIMETABLES = "airflow.timetables.interval";
const OLD_NAMES = [...contextNames(true)].filter((name) => !contextNames(false).has(name));
const OLD_NAME = new RegExp(`\\b(${OLD_NAMES.join("|")}|AIRFLOW_CTX_EXECUTION_DATE)\\b`);
const KEEPS_NAMES = "It also keeps Airflow 2's template names";

/**
 * `schedule_interval` means two things that `schedule` does not: data intervals, which a timetable can say, and
 * Airflow 2's names, which nothing else can. Undefined when the value may stay as it is under `schedule`.
 */
export function scheduleSpelling(
  value: Node,
  dags: readonly CompiledDag[],
  airflow3Names: boolean,
): Timetable | Left | undefined {
  const [first] = dags;
  if (!first) return { why: "No DAG takes its schedule from here, so there is nothing to compare." };
  for (const compiled of dags) {
    const reason = namedUse(compiled.dag) ?? (airflow3Names ? undefined : hiddenUse(compiled));
    if (reason) return reason;
  }
  if (value.kind === "scalar" && value.text.includes("$")) {
    return { why: "Its value comes from a variable or a row, which may call for another spelling." };
  }
  const { schedule } = first.dag;
  const type = childOf(value, "__type__") ?? childOf(value, "callable");
  if (type?.kind === "scalar" && type.text.endsWith("Timetable")) return undefined;
  if (schedule.kind === "delta") {
    return { fields: { __type__: `${TIMETABLES}.DeltaDataIntervalTimetable` }, inner: "delta" };
  }
  if (schedule.kind !== "cron") return undefined;
  if (dags.some(({ dag }) => dag.timezone !== first.dag.timezone)) {
    return {
      why: "DAGs in different time zones share it, and the timetable that keeps ds the same names one zone.",
      hint: "Give each DAG its own schedule_interval first.",
    };
  }
  const timezone = /^[A-Za-z][\w/+-]*$/.test(schedule.timezone)
    ? schedule.timezone
    : JSON.stringify(schedule.timezone);
  return { fields: { __type__: `${TIMETABLES}.CronDataIntervalTimetable`, timezone }, inner: "cron" };
}

function namedUse(dag: Dag): Left | undefined {
  let name: string | undefined;
  JSON.stringify(dag, (key, part) => {
    if (typeof part === "string" && (key === "source" || key === "label")) name ??= OLD_NAME.exec(part)?.[0];
    return part;
  });
  if (name === undefined) return undefined;
  return {
    why: `${KEEPS_NAMES}, and ${dag.id} uses ${name}.`,
    hint: "Write it with logical_date, data_interval_end or macros.ds_add, and convert again.",
  };
}

function hiddenUse(compiled: CompiledDag): Left | undefined {
  const { id, tasks } = compiled.dag;
  const python = compiled.callables().find(({ callable }) => callable.runtime === "python");
  const foreign = tasks.find(({ operator }) => operator.includes("."));
  const withFile = tasks.find(
    ({ operator, args }) =>
      operator === "bash_function" ||
      args.templates_exts ||
      /\.(ba)?sh"/.test(JSON.stringify(args.bash_command ?? "")),
  );
  const reader =
    (python && describeCallable(python.callable)) ??
    foreign?.operator ??
    (withFile && `the script of ${withFile.id}`);
  if (reader === undefined) return undefined;
  return {
    why: `${KEEPS_NAMES}, such as execution_date, which ${reader} in ${id} may read.`,
    hint: "If no function, operator or template file does, convert with --airflow3-names.",
  };
}
