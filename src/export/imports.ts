import { splitPath } from "../compile/dag-factory/import-paths.js";
import { type AirflowMajor, SUPPORT } from "./options.js";
import { isName, layOut } from "./python.js";

const STANDARD_LIBRARY = new Set(["base64", "datetime", "decimal", "os", "sys", "uuid"]);
const IN_AIRFLOW_2: Readonly<Record<string, string>> = {
  "airflow.sdk.Asset": "airflow.datasets.Dataset",
  "airflow.sdk.AssetAll": "airflow.datasets.DatasetAll",
  "airflow.sdk.AssetAny": "airflow.datasets.DatasetAny",
  "airflow.sdk.DAG": "airflow.DAG",
  "airflow.sdk.Param": "airflow.models.param.Param",
  "airflow.sdk.TaskGroup": "airflow.utils.task_group.TaskGroup",
  "airflow.sdk.task": "airflow.decorators.task",
  "airflow.timetables.assets.AssetOrTimeSchedule": "airflow.timetables.datasets.DatasetOrTimeSchedule",
  "airflow.providers.standard.sensors.time.TimeSensor": "airflow.sensors.time_sensor.TimeSensor",
};
/** Airflow puts only the top of its DAG folder on the path, and the export may lie deeper. */
const OWN_FOLDER = `if os.path.dirname(__file__) not in sys.path:
    sys.path.append(os.path.dirname(__file__))`;
/** Names that a variable must not take, since an import may come after it. */
const LOWER_CASE_IMPORTS =
  `arguments as_data as_env as_json b64decode build callback calling dag date datetime decorated
  describe download_from_s3 export_idempotency_key float from_env from_json hook in_project l load not_empty os
  pendulum relativedelta require_one_success set sys task time timedelta`.split(/\s+/);
const LONGEST_NAME = 32;

export function pathIn(airflow: AirflowMajor, path: string): string {
  if (airflow === 3) return path;
  return IN_AIRFLOW_2[path] ?? path.replace(/^airflow\.providers\.standard\./, "airflow.");
}

/** The names of one file: what it imports, and its variables. */
export class Imports {
  readonly #names = new Map<string, string>();
  readonly #taken = new Set(LOWER_CASE_IMPORTS);

  constructor(private readonly airflow: AirflowMajor) {}

  get paths(): Iterable<string> {
    return this.#names.keys();
  }

  /** `path` is as in Airflow 3. */
  readonly use = (path: string): string => {
    const own = pathIn(this.airflow, path);
    const known = this.#names.get(own);
    if (known) return known;
    const taken = new Set(this.#names.values());
    let [, name] = splitPath(own);
    while (taken.has(name)) name += "_";
    this.#names.set(own, name);
    return name;
  };

  variable(id: string): string {
    const word = id
      .toLowerCase()
      .replace(/\W+/g, "_")
      .slice(-LONGEST_NAME)
      .replace(/^_+|_+$/g, "");
    const stem = isName(word) && !LOWER_CASE_IMPORTS.includes(word) ? word : `task_${word}`;
    let name = stem;
    for (let count = 2; this.#taken.has(name); count++) name = `${stem}_${count}`;
    this.#taken.add(name);
    return name;
  }

  /** In the sections and the order that isort gives. */
  blocks(): string[] {
    const needsSupport = [...this.paths].some((path) => path.startsWith(SUPPORT));
    const paths = [...this.paths, ...(needsSupport ? ["os", "sys"] : [])];
    const top = (path: string): string => path.split(".")[0] ?? "";
    const section = (holds: (top: string) => boolean): string =>
      this.#lines(paths.filter((one) => holds(top(one))));
    return [
      section((name) => STANDARD_LIBRARY.has(name)),
      section((name) => !STANDARD_LIBRARY.has(name) && name !== SUPPORT),
      needsSupport ? OWN_FOLDER : "",
      section((name) => name === SUPPORT),
    ].filter(Boolean);
  }

  #lines(paths: readonly string[]): string {
    const modules = new Map<string, string[]>();
    for (const path of paths.filter((one) => one.includes(".")).sort()) {
      const [module, name] = splitPath(path);
      const alias = this.#names.get(path);
      modules.set(module, [...(modules.get(module) ?? []), alias === name ? name : `${name} as ${alias}`]);
    }
    const whole = paths.filter((one) => !one.includes(".")).sort();
    const from = [...modules.keys()].sort().map((module) => {
      const names = modules.get(module) ?? [];
      const items = [
        ...names.filter((name) => /^[A-Z]+$/.test(name)),
        ...names.filter((name) => !/^[A-Z]+$/.test(name)),
      ];
      const inBrackets = layOut([`from ${module} import `, { pair: "()", items }]);
      const line = `from ${module} import ${items.join(", ")}`;
      return line.length <= 88 ? line : inBrackets;
    });
    return [...whole.map((module) => `import ${module}`), ...from].join("\n");
  }
}
