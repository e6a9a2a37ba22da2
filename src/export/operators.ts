/** dagfleet's operators as Airflow's. An argument keeps its name and value unless it is listed here. */
import { type Arg, isArgLeaf, leavesOf } from "../model/arg.js";
import type { Task } from "../model/dag.js";
import { entriesOf, itemsOf, tagOf } from "../model/value.js";
import { OPERATORS } from "../operators/index.js";
import type { Operator } from "../operators/operator.js";
import { type Parameter, STANDARD } from "../operators/signature.js";
import { COMMON_SQL } from "../operators/sql-query.js";
import { isoText } from "../operators/times.js";
import { argument, later, type Slot } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import type { AirflowMajor } from "./options.js";
import { call, duration, type Keywords, type Py, str } from "./python.js";

const SQL_CLASS = `${COMMON_SQL}.operators.sql.SQLExecuteQueryOperator`;
const CLASSES: Readonly<Record<string, string>> = {
  run: `${STANDARD}.operators.bash.BashOperator`,
  postgres: SQL_CLASS,
  sqlite: SQL_CLASS,
  s3_download: `${STANDARD}.operators.python.PythonOperator`,
};
const RENAMED: Readonly<Record<string, string>> = {
  command: "bash_command",
  execution_date: "logical_date",
  postgres_conn_id: "conn_id",
  sqlite_conn_id: "conn_id",
};
/** As `operator.argument`, with the versions that they hold for. */
type Quirks = Readonly<Record<string, readonly AirflowMajor[]>>;
const LACKING: Quirks = {
  "bash_function.templates_dict": [2, 3],
  "sql_sensor.database": [2, 3],
  "s3_upload.region_name": [2, 3],
  "trigger_dag.fail_when_dag_is_paused": [2],
};
/** Reschedule mode is how these wait in dagfleet too. */
const NOT_DEFERRABLE: Quirks = {
  "datetime_sensor.deferrable": [2, 3],
  "sql_sensor.deferrable": [2, 3],
  "time_sensor.deferrable": [2],
  "time_delta_sensor.deferrable": [2],
};
const NOT_RENDERED: Quirks = {
  "s3_upload.aws_conn_id": [2, 3],
  "s3_upload.verify": [2, 3],
};
/** Template files are put into the DAG file, SQLite has one database, and the rest only write to the log. */
const NEEDLESS = /\.templates_exts$|^sqlite\.database$|^(sensor|bash_function)\.show_return_value_in_logs$/;
/** Airflow looks at these as it parses the DAG, and takes only text, a date or a task's result. */
const CHECKED = ["target_time", "logical_date", "execution_date", "trigger_dag_id", "external_dag_id"];
const TESTS = ["response_check", "success", "failure", "check_fn"];

const BY_NAME = new Map(OPERATORS.map((operator) => [operator.name, operator]));

export function builtIn({ operator }: Task): Operator | undefined {
  return BY_NAME.get(operator);
}

/** The import path in Airflow 3. Undefined for one that only a decorator makes. */
export function classOf({ name, airflowClass }: Operator): string | undefined {
  return CLASSES[name] ?? airflowClass;
}

/** What Airflow's class must be told, to start from dagfleet's defaults. */
export function defaultsOf(file: DagFile, task: Task, isGiven: (name: string) => boolean): Keywords {
  const unless = (name: string, value: () => Py): Keywords => (isGiven(name) ? {} : { [name]: value() });
  if (task.operator === "run")
    return { ...unless("cwd", () => file.support("PROJECT")), ...unless("append_env", () => "True") };
  const hasOwnDefault = task.operator === "postgres" || task.operator === "sqlite";
  if (!hasOwnDefault || isGiven(`${task.operator}_conn_id`)) return {};
  return unless("conn_id", () => str(`${task.operator}_default`));
}

/** One of an operator's arguments, under Airflow's name. Undefined when it is left out. */
export function operatorArgument(
  file: DagFile,
  task: Task,
  name: string,
  arg: Arg,
): [string, Py] | undefined {
  const operator = builtIn(task) as Operator;
  const parameter = operator.parameters[name] ?? { type: "any" };
  const id = `${operator.name}.${name}`;
  const has = (quirks: Quirks): boolean => quirks[id]?.includes(file.airflow) === true;
  const where = { task: task.id, key: name === "command" ? "run" : name };
  if (NEEDLESS.test(id) || (name === "conn_id" && `${operator.name}_conn_id` in task.args)) return undefined;
  if (has(NOT_DEFERRABLE)) return arg === true ? ["mode", str("reschedule")] : undefined;
  if (has(LACKING)) {
    if (arg !== false)
      file.drop("arguments", where, `Airflow ${file.airflow}'s class for ${operator.name} has no "${name}".`);
    return undefined;
  }
  const listed = itemsOf<never>((task.args.templates_exts ?? []) as never)?.filter(
    (one) => typeof one === "string",
  );
  const isCode = parameter.type === "command" || parameter.type === "sql";
  const slot: Slot = {
    where,
    task,
    isRendered: parameter.templated === true && !has(NOT_RENDERED),
    language: isCode ? languageOf(parameter, operator) : parameter.quoting?.(task.args),
    extensions: isCode ? operator.commandFiles : /^op_|^templates_dict$/.test(name) ? listed : undefined,
    wantsText: CHECKED.includes(name) ? "only" : undefined,
    isOptional: name === "op_kwargs",
  };
  return [RENAMED[name] ?? name, converted(file, id, parameter, arg, slot)];
}

function languageOf({ type }: Parameter, { name }: Operator): Slot["language"] {
  if (type === "command") return "shell";
  return name === "postgres" || name === "sqlite" ? name : "sql";
}

function converted(file: DagFile, id: string, { type }: Parameter, arg: Arg, slot: Slot): Py {
  const name = id.slice(id.indexOf(".") + 1);
  if (isArgLeaf(arg) && arg.$ === "callable" && type === "function") {
    const isTest = arg.callable.runtime === "node" && TESTS.includes(name);
    return call(file.support("hook"), [file.reference(arg.callable, slot.where)], {
      is_test: isTest ? "True" : undefined,
    });
  }
  if (typeof arg === "number" && /delta$/.test(name)) return duration(arg, file.use);
  if (id === "time_sensor.target_time" && !isArgLeaf(arg))
    return file.data({ $: "time", v: isoText(arg).replace(/^\d:/, "0$&") });
  if (tagOf(arg) === "date" && /_(time|date|datetime)$/.test(name)) return str(isoText(arg));

  const value = argument(file, arg, slot);
  const isText = (part: Arg): boolean =>
    typeof part === "string" ||
    (isArgLeaf(part) &&
      part.$ === "template" &&
      !part.source.startsWith("${{") &&
      !file.dag.templates.native);
  if (arg === null) return value;
  if (id === "run.env")
    return entriesOf(arg)?.every(([, part]) => isText(part as Arg)) ? value : later(file, "as_env", value);
  if (/^(run\.cwd|s3_upload\.filename|file_sensor\.filepath)$/.test(id) && !isElsewhere(arg, slot))
    return later(file, "in_project", value);
  if (id === "s3_put.data" || (/^http.*\.(data|request_params)$/.test(id) && sendsJson(slot.task as Task)))
    return isText(arg) ? value : later(file, "as_json", value);
  if (name === "parameters" && (typeof arg === "string" || isArgLeaf(arg)))
    return later(file, "from_json", value);
  if (/^s3_delete\.(prefix|\w+_datetime)$/.test(id) && leavesOf(arg).length > 0)
    return later(file, "not_empty", str(name), value);
  return value;
}

/** Any other path is taken from the project's folder, as it is in dagfleet. */
function isElsewhere(path: Arg, { task }: Slot): boolean {
  return (typeof path === "string" && path.startsWith("/")) || task?.args.fs_conn_id !== undefined;
}

function sendsJson({ operator, args: { headers = null, method } }: Task): boolean {
  const isQuery = /^(get|head)$/i.test(String(method ?? (operator === "http" ? "POST" : "GET")));
  const type = entriesOf(headers)?.find(([name]) => /^content-type$/i.test(String(name)))?.[1];
  return !isQuery && typeof type === "string" && /json/i.test(type);
}
