/** The author's text in a task's arguments. */
import { type Arg, leavesOf, type TemplateArg } from "../model/arg.js";
import type { Param } from "../model/dag.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import { checkTemplate, fileTemplate, jinjaReads, renderRows, templateUses } from "../template/index.js";
import type { Slot } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { fromOrigin, type Names } from "./jinja/outside.js";
import { jinjaSource } from "./jinja/source.js";
import { call, type Py, str } from "./python.js";

const WAY_OUT =
  "Give the value a tag of its own, pass it in env or parameters, or add | safe if you trust it. A template that needs more can move into a function.";

/** A template in an argument that Airflow renders. */
export function renderedTemplate(
  file: DagFile,
  given: TemplateArg,
  slot: Slot,
  asData: (value: Value) => Py,
): Py {
  const template = orFile(file, given, slot);
  if (!template) {
    if (slot.wantsText) return str(given.source);
    file.warn(slot.where, `There is no template file "${given.source}", so this task will fail.`);
    return call(file.support("Template"), [str(fileTemplate(given.source).source)]);
  }
  const uses = templateUses(template);
  // It fails its task, there as here.
  if (checkTemplate(template)) return str(template.source);
  const { language, task } = slot;
  const fillsEnv = uses.env && language !== "shell" && template === given;
  const isNative = file.dag.templates.native && template.jinja !== false;
  if (!uses.jinja && !fillsEnv) {
    const keepsType = !isNative || language !== undefined;
    if (!uses.rows && template.jinja === false) return asData(template.source);
    if (!uses.rows)
      return keepsType
        ? asData(template.source.replace(/\r\n?/g, "\n").replace(/\n$/, ""))
        : str(template.source);
    const isKnown = !language && !readsLane(file, template, slot);
    if (isKnown) return asData(forFleet(file, template, slot));
  }
  if (uses.whole && !language)
    return call(file.support("Expression"), [str(template.source.slice(3, -2).trim())]);

  const rows = rowNames(file, slot);
  const readsRow = uses.rows || jinjaReads(template).some(({ name }) => rows.includes(name));
  const isAirflows = !readsRow && !fillsEnv && template.jinja !== false;
  const needsOurNames =
    (file.dag.templates.airflow2Names &&
      file.airflow === 3 &&
      /execution_date|_ds\b|_ds_nodash/.test(template.source)) ||
    (file.laneGroups.size > 0 && template.source.includes("xcom_pull"));
  const mayBePlain = isAirflows && !needsOurNames && slot.wantsText;
  if (mayBePlain && !language) return str(template.source);
  if (slot.wantsText === "only") {
    const needsOnlyEnv = fillsEnv && !readsRow && !needsOurNames && template.jinja !== false;
    return needsOnlyEnv
      ? fixedTemplate(file, template, slot)
      : notAtParse(file, slot, "A template that reads a row, lanes or a name of Airflow 2");
  }
  try {
    const source = jinjaSource(template, language && { language, names: namesOf(file, rows, task?.params) });
    if (mayBePlain && source === template.source && !source.includes("identifier")) return str(source);
    return call(file.support("Template"), [str(source)], {
      env: fillsEnv ? "True" : undefined,
      text: file.dag.templates.native && (language || uses.rows || !isNative) ? "True" : undefined,
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return file.refuse(slot.where, error.message, WAY_OUT);
  }
}

/** A template in a place that Airflow reads as it parses the file, where `{{ }}` is plain text. */
export function fixedTemplate(file: DagFile, template: TemplateArg, slot: Slot): Py {
  const uses = templateUses({ ...template, jinja: false });
  if (readsLane(file, template, slot)) return notAtParse(file, slot, "A lane's row");
  if (!uses.env) return file.data(uses.rows ? forFleet(file, template, slot) : template.source);
  if (uses.rows) return notAtParse(file, slot, "Text with both a row and $VAR");
  file.warn(
    slot.where,
    "Airflow fills in this variable when it parses the DAG, and may store and show its value.",
    "Keep secrets in a connection or an Airflow variable.",
  );
  return call(file.support("from_env"), [str(template.source)]);
}

export function notAtParse(file: DagFile, { where }: Slot, what: string): Py {
  const message = `${what} cannot give "${where.key}" in Airflow, which reads it when the DAG is parsed.`;
  return file.refuse(where, message, "Write the value itself, or do this work in a function.");
}

function readsLane(file: DagFile, template: TemplateArg, { task }: Slot): boolean {
  const lanes = file.laneGroups.get(task?.inLanes ?? "");
  return lanes !== undefined && templateUses(template).reads.some(({ name }) => name === lanes.as);
}

function forFleet(file: DagFile, template: TemplateArg, { where }: Slot): Value {
  const { fleet } = file.dag;
  const source = template.jinja === false ? template.source : template.source.replace(/\r?\n$/, "");
  try {
    return renderRows(source, fleet ? { [fleet.as]: fleet.row } : {});
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    file.refuse(where, error.message, "Mend the row or the template.");
    return null;
  }
}

function rowNames({ dag, laneGroups }: DagFile, { task }: Slot): string[] {
  return [dag.fleet?.as, laneGroups.get(task?.inLanes ?? "")?.as].filter((name) => name !== undefined);
}

function namesOf({ dag }: DagFile, rows: readonly string[], own: readonly Param[] = []): Names {
  const readsRow = (arg: Arg): boolean => leavesOf(arg).some((leaf) => leaf.$ === "template" && leaf.rows);
  const params = new Map([...dag.params, ...own].map((param) => [param.name, param.default]));
  const macros = Object.entries(dag.templates.macros ?? {}).flatMap(([name, arg]) =>
    readsRow(arg) ? name : [],
  );
  return {
    own: new Map(
      [...rows, ...macros, ...(dag.fleet ? ["dag"] : [])].map((name) => [name, fromOrigin("row")]),
    ),
    authorsParams: new Set(
      [...params].flatMap(([name, arg]) => (arg === undefined || readsRow(arg) ? [] : name)),
    ),
  };
}

/** The text of a template file goes into the DAG file, where its outside values can be quoted. */
function orFile(file: DagFile, template: TemplateArg, slot: Slot): TemplateArg | undefined {
  const name = template.source;
  const isNamed = slot.extensions?.some((extension) => name.endsWith(extension));
  if (!isNamed || template.jinja === false || (template.rows && name.includes("${{"))) return template;
  const source = file.sources.templateFile(name, file.dag.templates.searchPath);
  return source === undefined ? undefined : { $: "template", source };
}
