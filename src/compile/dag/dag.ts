import { existsSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Arg } from "../../model/arg.js";
import type { Dag, TemplateOptions } from "../../model/dag.js";
import { DAG_DEFAULTS, DAG_KEYS } from "../keys/dag.js";
import { type Fields, fieldsOf, noteKey, reportUnknownKey } from "../keys/fields.js";
import { DAG_VOCABULARY, SETTING_VOCABULARY } from "../keys/vocabularies.js";
import { readBoolean, readInteger, readItems, readList, readText } from "../read/basic.js";
import { DAG_EVENTS, readCallbacks } from "../read/callbacks.js";
import { absolutePath, noteRelativePath, readCode, storedPath } from "../read/code.js";
import { isFromRow } from "../read/final.js";
import { readMacros, readParams } from "../read/params.js";
import type { Field, Pass, Scope } from "../scope.js";
import type { Mapping, Place } from "../yaml/index.js";
import { type Inherited, inheritFrom, readDefaultArgs } from "./default-args.js";
import { readDocs } from "./docs.js";
import { type Graph, readGraph } from "./graph.js";
import type { Layout } from "./layout.js";
import type { RowFreeTasks } from "./row-free-tasks.js";
import { isAirflow2Schedule } from "./schedule.js";
import { baseSettings, readTimeout, type SettingValues } from "./settings.js";
import type { Writable } from "./task.js";
import { readDagZone, readTiming } from "./timing.js";
import { readUnused } from "./unused.js";

/** One DAG's config, with its defaults merged in. */
export interface DagConfig {
  /** Its key in the file. */
  readonly at: Place;
  readonly node: Mapping;
}

/** Whether it is any good shows in the errors that were reported. */
export function readDag(id: string, config: DagConfig, scope: Scope): { dag: Dag; layout: Layout } {
  const { pass } = scope;
  const fields = fieldsOf(config.node, scope);
  const airflowOnly = checkKeys(fields, pass);
  const templates = readTemplateOptions(fields, config.at, pass);
  pass.native = templates.native;
  pass.templateNames = { airflow2Names: templates.airflow2Names, names: Object.keys(templates.macros ?? {}) };

  const defaultArgs = readDefaultArgs(fields.get("default_args"));
  const zone = readDagZone(fields, defaultArgs);
  const { rowReads } = pass;
  const inherited = inheritFrom({ settings: baseSettings(zone), arguments: new Map() }, defaultArgs);
  const inheritsRow = pass.rowReads > rowReads;
  const timing = readTiming(fields, defaultArgs, zone, inherited.settings.values, pass);
  const forTasks = withoutDatesOf(timing, inherited);
  const read = (rowFree?: RowFreeTasks): Graph => readGraph(fields, scope, forTasks, rowFree);
  const { startDate, endDate } = forTasks.settings.values;
  const context = JSON.stringify([
    zone,
    pass.native,
    pass.templateNames,
    startDate,
    endDate,
    scope.rows.length > 0 && pass.name,
  ]);
  const graph = inheritsRow ? read() : pass.inputs.graphs.reuseOr(read, fields, context, scope);
  if (graph.layout.tasks.length === 0 && !pass.isPartial) pass.warning(config.at, "This DAG has no tasks.");

  const maxActiveTasks = readInteger(fields.get("max_active_tasks"), 1) ?? defaultMaxActiveTasks(graph);
  const dag: Writable<Dag> = {
    id,
    tags: [...new Set(readList(fields.get("tags")).flatMap(readTags))],
    params: readParams(fields.get("params")),
    schedule: timing.schedule,
    timezone: zone,
    catchup: timing.catchup,
    maxActiveRuns: timing.maxActiveRuns,
    startsPaused: readBoolean(fields.get("is_paused_upon_creation")) ?? true,
    maxActiveTasks,
    templates,
    groups: graph.groups,
    laneGroups: graph.laneGroups.map((lanes) => ({ ...lanes, maxActive: lanes.maxActive ?? maxActiveTasks })),
    tasks: graph.tasks,
  };
  if (timing.startDate) dag.startDate = timing.startDate;
  if (timing.endDate) dag.endDate = timing.endDate;
  addOptional(dag, fields);
  if (airflowOnly) dag.airflowOnly = airflowOnly;
  pass.reportDifferences();
  return { dag, layout: graph.layout };
}

/** A cell cannot hold a list, so people put commas between its tags. */
function readTags(field: Field): string[] {
  const text = readText(field);
  if (text === undefined) return [];
  if (!isFromRow(field.value)) return [text];
  if (!text.startsWith("[")) return text.split(",").flatMap((tag) => tag.trim() || []);
  return (
    field.scope.pass.error(
      field.value,
      "These tags are a list, written as text.",
      "Give the column the type json.",
    ) ?? []
  );
}

/** A task has dates of its own only where they are not the DAG's. */
function withoutDatesOf(dag: Pick<Dag, "startDate" | "endDate">, inherited: Inherited): Inherited {
  const { startDate, endDate, ...others } = inherited.settings.values;
  if (!startDate && !endDate) return inherited;
  const values: Writable<SettingValues> = others;
  if (startDate && !isDeepStrictEqual(startDate, dag.startDate)) values.startDate = startDate;
  if (endDate && !isDeepStrictEqual(endDate, dag.endDate)) values.endDate = endDate;
  return { arguments: inherited.arguments, settings: { ...inherited.settings, values } };
}

function addOptional(dag: Writable<Dag>, fields: Fields): void {
  const displayName = readText(fields.get("dag_display_name"));
  const description = readText(fields.get("description"));
  const runTimeoutSeconds = readTimeout(fields.get("dagrun_timeout"));
  const lateAfterSeconds = readTimeout(fields.get("late_after"));
  if (lateAfterSeconds !== undefined) dag.lateAfterSeconds = lateAfterSeconds;
  const failFast = fields.get("fail_fast");
  if (displayName !== undefined) dag.displayName = displayName;
  if (description !== undefined) dag.description = description;
  if (runTimeoutSeconds !== undefined) dag.runTimeoutSeconds = runTimeoutSeconds;
  if (failFast && readBoolean(failFast)) {
    dag.failFast = true;
    failFast.scope.pass.differs(failFast.key, '"fail_fast" is honoured, but dag-factory ignores it.');
  }
  const names = [...fields.keys()];
  if (names.some((name) => name.startsWith("doc_md"))) Object.assign(dag, readDocs(fields));
  const callbacks = names.some((name) => name.startsWith("on_")) && readCallbacks(fields, DAG_EVENTS);
  if (callbacks) dag.callbacks = callbacks;
}

/** Reports unknown keys, and gives those that only Airflow acts on. */
function checkKeys(fields: Fields, pass: Pass): Record<string, Arg> | undefined {
  let airflowOnly: Record<string, Arg> | undefined;
  for (const field of fields.values()) {
    const { name, key, value } = field;
    if (!DAG_VOCABULARY.has(name)) {
      if (!SETTING_VOCABULARY.has(name)) reportUnknownKey(field, DAG_VOCABULARY, "a DAG");
      else
        pass.warning(
          key,
          `"${name}" is not a key of a DAG, and is ignored.`,
          'It belongs under "default_args".',
        );
      continue;
    }
    noteKey(field, DAG_KEYS);
    const unused = DAG_KEYS[name]?.unused;
    if (name === "dag_id") {
      if (value.kind !== "scalar" || value.text !== pass.name)
        pass.warning(key, '"dag_id" is ignored: the id is the key above.');
    } else if (unused) {
      const kept = readUnused(field, unused);
      if (kept !== undefined) airflowOnly = { ...airflowOnly, [name]: kept };
    }
  }
  return airflowOnly;
}

function readTemplateOptions(fields: Fields, at: Place, pass: Pass): TemplateOptions {
  const { project } = pass;
  const searchPath = new Set([folderOf(at.source.file, project.folder), "."]);
  for (const item of readItems(fields.get("template_searchpath"))) {
    const path = readCode(item);
    if (path === undefined) continue;
    noteRelativePath(path, item);
    if (!existsSync(absolutePath(path, item.value, project)))
      pass.warning(item.value, `There is no folder ${path}.`);
    searchPath.add(storedPath(path, item.value, project));
  }
  const macros = readMacros(fields.get("user_defined_macros"));
  return {
    native: readBoolean(fields.get("render_template_as_native_obj")) ?? false,
    airflow2Names: isAirflow2Schedule(fields.get("schedule")),
    searchPath: [...searchPath],
    ...(macros && { macros }),
  };
}

function folderOf(file: string, root: string): string {
  const folder = isAbsolute(file) ? dirname(file) : root;
  return folder === root ? "." : relative(root, folder);
}

/** A higher limit on one stage would be no use under a lower one on the DAG. */
function defaultMaxActiveTasks({ laneGroups, tasks }: Graph): number {
  let most: number = DAG_DEFAULTS.maxActiveTasks;
  for (const { maxActive = 0 } of laneGroups) most = Math.max(most, maxActive);
  for (const { maxActivePerDag = 0 } of tasks) most = Math.max(most, maxActivePerDag);
  return most;
}
