import { isAbsolute } from "node:path";
import type { ArgLeaf } from "../model/arg.js";
import type { Dag, TemplateOptions } from "../model/dag.js";
import { mappingOf } from "../model/value.js";
import { argument } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { warnOfDifferences } from "./differences.js";
import { Statements } from "./graph.js";
import { checkLimits } from "./limits.js";
import { builtIn } from "./operators.js";
import { bool, call, duration, layOut, list, type Py, record, str } from "./python.js";
import { moment, scheduleOf, startForAirflow2 } from "./schedule.js";
import { airflowOnly, callbacksOf, docOf, type Fields, keywordsOf, paramsOf } from "./settings.js";
import { zoneObjectOf } from "./zone.js";

const FIELDS: Fields<Dag> = {
  id: (id) => ({ dag_id: str(id) }),
  displayName: (name) => ({ dag_display_name: str(name) }),
  description: (text) => ({ description: str(text) }),
  schedule: (schedule, file) => ({
    schedule: scheduleOf(file, schedule),
    start_date: startForAirflow2(file),
  }),
  startDate: (date, file) => ({ start_date: moment(file, date) }),
  endDate: (date, file) => ({ end_date: moment(file, date) }),
  catchup: (catchup) => ({ catchup: bool(catchup) }),
  startsPaused: (paused) => ({ is_paused_upon_creation: bool(paused) }),
  maxActiveRuns: (most, _, { schedule }) => ({
    max_active_runs: String(schedule.kind === "continuous" ? 1 : most),
  }),
  maxActiveTasks: (most) => ({ max_active_tasks: String(most) }),
  runTimeoutSeconds: (seconds, file) => ({ dagrun_timeout: duration(seconds, file.use) }),
  failFast: (_, file, { tasks, laneGroups }) => {
    const isAllowed =
      laneGroups.length === 0 &&
      tasks.every(({ triggerRule }) => /^all_(done_setup_)?success$/.test(triggerRule));
    if (isAllowed) return { [file.airflow === 3 ? "fail_fast" : "fail_stop"]: "True" };
    const message =
      "Airflow allows fail_fast only where there are no lanes, and every trigger rule is all_success.";
    return void file.drop("fail-fast", { key: "fail_fast" }, message);
  },
  tags: (tags) => (tags.length > 0 ? { tags: list(tags.map(str)) } : {}),
  params: (params, file) => ({ params: paramsOf(file, params) }),
  templates: (options, file) => keywordsOf(TEMPLATE_FIELDS, options, file),
  callbacks: (callbacks, file) => callbacksOf(file, callbacks),
  doc: (doc, file) => ({ doc_md: docOf(file, doc, { key: "doc_md" }) }),
  airflowOnly: (args, file) => airflowOnly(file, args),
  docFunction: (_, file) =>
    void file.drop(
      "doc-functions",
      { key: "doc_md_python_callable" },
      "An exported DAG runs none of your functions as it is parsed.",
      "Or use doc_md_file_path.",
    ),
  lateAfterSeconds: (_, file) =>
    void file.drop("late-alerts", { key: "late_after" }, "Airflow has no late_after."),
  timezone: "dagSource, moment and scheduleOf",
  fleet: "dagSource",
  groups: "graph.ts",
  laneGroups: "graph.ts",
  tasks: "graph.ts",
};

const TEMPLATE_FIELDS: Fields<TemplateOptions> = {
  native: (native) => (native ? { render_template_as_native_obj: "True" } : {}),
  airflow2Names: "dagSource",
  macros: (macros, file) => ({
    user_defined_macros: argument(file, mappingOf<ArgLeaf>(Object.entries(macros)), {
      where: { key: "user_defined_macros" },
    }),
  }),
  searchPath: (folders, file) => {
    const { tasks } = file.dag;
    const readsFiles =
      tasks.some(
        (task) => !builtIn(task) || task.operator === "bash_function" || "templates_exts" in task.args,
      ) || /\{%[-+]?\s*(include|import|from)\b/.test(JSON.stringify(tasks));
    if (!readsFiles) return {};
    const path = (folder: string): Py => {
      if (isAbsolute(folder) || folder.startsWith(".."))
        file.warn(
          { key: "template_searchpath" },
          `${folder} is outside the DAG folder, so its files are not exported.`,
        );
      return isAbsolute(folder)
        ? str(folder)
        : call(file.support("in_project"), [str(`dags/${folder}`.replace(/\/\.$/, ""))]);
    };
    return { template_searchpath: list(folders.map(path)) };
  },
};

/** The whole Python file. `origin` is the file that the DAG is written in. */
export function dagSource(file: DagFile, origin: string): string {
  const { fleet, templates, timezone } = file.dag;
  const keywords = keywordsOf(FIELDS, file.dag, file);
  const facts = {
    rows: fleet && record({ [fleet.as]: file.data(fleet.row) }),
    key: fleet && str(fleet.key),
    airflow2_names: templates.airflow2Names ? "True" : undefined,
  };
  const opening: Py[] = [];
  if (timezone !== "UTC" && !keywords.start_date)
    opening.push(["dag.timezone = ", zoneObjectOf(file, timezone)]);
  if (Object.values(facts).some(Boolean)) opening.push(call(file.support("describe"), ["dag"], facts));
  const body = [opening.map((py) => layOut(py, 1)).join("\n"), ...new Statements(file).blocks()].filter(
    Boolean,
  );
  checkLimits(file);
  warnOfDifferences(file);
  const head = layOut(["with ", call(file.use("airflow.sdk.DAG"), [], keywords), " as dag:"]);
  const note = `# Written by "dagfleet export airflow". To change it, edit its source and export again.\n# Source: ${origin.replace(/[^ -~]/g, "?")}`;
  return `${[note, ...file.imports.blocks(), `${head}\n${body.join("\n\n") || "    pass"}`].join("\n\n")}\n`;
}
