const STANDARD = "airflow.providers.standard";
const AWS = "airflow.providers.amazon.aws";

/** Modules of Airflow 1 and 2, under `airflow.`, by where their classes are now. */
const MOVED_MODULES: Readonly<Record<string, readonly string[]>> = {
  [`${STANDARD}.operators.bash`]: ["operators.bash", "operators.bash_operator"],
  [`${STANDARD}.operators.python`]: ["operators.python", "operators.python_operator"],
  [`${STANDARD}.operators.empty`]: ["operators.empty", "operators.dummy", "operators.dummy_operator"],
  [`${STANDARD}.operators.datetime`]: ["operators.datetime"],
  [`${STANDARD}.operators.weekday`]: ["operators.weekday"],
  [`${STANDARD}.operators.latest_only`]: ["operators.latest_only", "operators.latest_only_operator"],
  [`${STANDARD}.operators.trigger_dagrun`]: ["operators.trigger_dagrun", "operators.dagrun_operator"],
  [`${STANDARD}.sensors.bash`]: ["sensors.bash", "contrib.sensors.bash_sensor"],
  [`${STANDARD}.sensors.python`]: ["sensors.python", "contrib.sensors.python_sensor"],
  [`${STANDARD}.sensors.date_time`]: ["sensors.date_time", "sensors.date_time_sensor"],
  [`${STANDARD}.sensors.external_task`]: ["sensors.external_task", "sensors.external_task_sensor"],
  [`${STANDARD}.sensors.filesystem`]: ["sensors.filesystem", "contrib.sensors.file_sensor"],
  [`${STANDARD}.sensors.time`]: ["sensors.time_sensor"],
  [`${STANDARD}.sensors.time_delta`]: ["sensors.time_delta", "sensors.time_delta_sensor"],
  [`${STANDARD}.sensors.weekday`]: ["sensors.weekday", "contrib.sensors.weekday_sensor"],
  "airflow.providers.http.operators.http": ["operators.http_operator"],
  "airflow.providers.http.sensors.http": ["sensors.http_sensor"],
  "airflow.providers.common.sql.sensors.sql": ["sensors.sql", "sensors.sql_sensor"],
  "airflow.providers.postgres.operators.postgres": ["operators.postgres_operator"],
  "airflow.providers.sqlite.operators.sqlite": ["operators.sqlite_operator"],
  [`${AWS}.operators.s3`]: ["copy_object", "delete_objects", "list"].flatMap((name) => [
    `contrib.operators.s3_${name}_operator`,
    `providers.amazon.aws.operators.s3_${name}`,
  ]),
  [`${AWS}.sensors.s3`]: ["sensors.s3_key_sensor", "providers.amazon.aws.sensors.s3_key"],
  "airflow.providers.smtp.operators.smtp": ["operators.email", "operators.email_operator"],
  "airflow.providers.docker.operators.docker": ["operators.docker_operator"],
  "airflow.providers.cncf.kubernetes.operators.pod": [
    "contrib.operators.kubernetes_pod_operator",
    "providers.cncf.kubernetes.operators.kubernetes_pod",
  ],
};

const MODULE_NOW = new Map<string, string>(
  Object.entries(MOVED_MODULES).flatMap(([now, olds]) => olds.map((old) => [`airflow.${old}`, now] as const)),
);

const CLASS_NOW = new Map([
  ["DummyOperator", "EmptyOperator"],
  ["SimpleHttpOperator", "HttpOperator"],
]);

/** Real classes that share a module with an operator of ours, and so are no slip of its name. */
export const NEIGHBOUR_CLASSES: ReadonlySet<string> = new Set([
  "PythonVirtualenvOperator",
  "BranchPythonVirtualenvOperator",
  "ExternalPythonOperator",
  "BranchExternalPythonOperator",
  "ExternalTaskMarker",
  "DateTimeSensorAsync",
  "TimeSensorAsync",
  "TimeDeltaSensorAsync",
  "WaitSensor",
  "HttpSensorAsync",
  "S3KeySensorAsync",
  "S3KeySizeSensor",
  "S3KeysUnchangedSensor",
  "BaseSQLOperator",
  "BranchSQLOperator",
  ...["", "Column", "Table", "Value", "Interval", "Threshold"].map((kind) => `SQL${kind}CheckOperator`),
  ...["InsertRows", "BulkLoad"].map((kind) => `SQL${kind}Operator`),
  ...["CreateBucket", "DeleteBucket", "CopyPrefix", "FileTransform", "ListPrefixes"].map(
    (kind) => `S3${kind}Operator`,
  ),
  ...["Get", "Put", "Delete"].map((verb) => `S3${verb}BucketTaggingOperator`),
]);

export function splitPath(path: string): [module: string, name: string] {
  const dot = path.lastIndexOf(".");
  return [path.slice(0, Math.max(dot, 0)), path.slice(dot + 1)];
}

/** An operator's import path in Airflow 3. */
export function currentOperatorPath(path: string): string {
  if (!path.startsWith("airflow.")) return path;
  const [module, name] = splitPath(path);
  return `${MODULE_NOW.get(module) ?? module}.${CLASS_NOW.get(name) ?? name}`;
}

/** Airflow 3 still forwards the paths of Airflow 2, but not those of Airflow 1. */
export function isGoneFromAirflow(path: string): boolean {
  return /\.contrib\.|_operator\.|(?<!\.time)_sensor\.|kubernetes_pod\.|\.s3_\w+\.|\.sensors\.sql\.|Dummy|SimpleHttp/.test(
    path,
  );
}

const TASK_DECORATOR = /^(?:airflow\.(?:sdk|decorators|sdk\.definitions\.decorators)\.)?task(?:\.(\w+))?$/;
const DECORATOR_FUNCTION = /^airflow\.(?:providers\.standard\.)?decorators\.(?:\w+\.)?(\w+)_task$/;

/** `task`, or the `x` of `task.x`, for any spelling of one of Airflow's own decorators. */
export function decoratorName(path: string): string | undefined {
  const match = TASK_DECORATOR.exec(path) ?? DECORATOR_FUNCTION.exec(path);
  if (!match) return undefined;
  return match[1] === undefined || match[1] === "python" ? "task" : match[1];
}

/** dag-factory imports the path, and `task.bash` is an attribute of an object, not of a module. */
export function isImportable(decoratorPath: string): boolean {
  return decoratorPath.startsWith("airflow.") && !/\.task\.\w+$/.test(decoratorPath);
}

const AIRFLOW_DAG_FOLDER =
  /^(?:\/usr\/local\/airflow|\/opt\/airflow|\/home\/airflow\/gcs|\$AIRFLOW_HOME|\$\{AIRFLOW_HOME\})\/dags(?:\/+|$)/;

/** What follows one of the folders in which Airflow usually keeps DAGs. */
export function belowAirflowFolder(path: string): string | undefined {
  const folder = AIRFLOW_DAG_FOLDER.exec(path)?.[0];
  return folder === undefined ? undefined : path.slice(folder.length);
}
