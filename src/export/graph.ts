/** A DAG's groups, lanes, tasks and edges, as the statements inside `with DAG(...)`. */
import { crossProduct } from "../core/items.js";
import { checkRows, rowsOf } from "../core/rows.js";
import { leavesOf } from "../model/arg.js";
import type { GraphNode, Group, LaneGroup, Task } from "../model/dag.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, type Value } from "../model/value.js";
import { argument } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { isSteered } from "./differences.js";
import { checkGroupName } from "./limits.js";
import { call, type Keywords, layOut, type Py, str } from "./python.js";
import { type Fields, keywordsOf, ruleOf } from "./settings.js";
import { taskOf } from "./task.js";

const LANE_FIELDS: Fields<LaneGroup> = {
  id: "Statements",
  upstream: "Statements",
  crossProduct: "rowsKeywords",
  key: "rowsKeywords",
  columns: "rowsKeywords",
  spellings: "rowsKeywords",
  where: "rowsKeywords",
  inLanes: (_, file, { id }) =>
    void file.refuse(
      { group: id, key: "for_each" },
      "Airflow cannot nest lanes.",
      "Make a fleet of the outer rows, or have one task list every inner row.",
    ),
  rows: (_, file, lanes) => rowsKeywords(file, lanes),
  as: (name) => (name === "row" ? {} : { name: str(name) }),
  triggerRule: (_, file, lanes) => ruleOf(file, lanes, { group: lanes.id }),
  maxActive: (most, { dag }) => (most < dag.maxActiveTasks ? { max_active: String(most) } : {}),
  tolerateFailures: (tolerance) => ({
    tolerate_failures:
      "percent" in tolerance
        ? str(`${tolerance.percent}%`)
        : tolerance.count > 0
          ? String(tolerance.count)
          : undefined,
  }),
};

/** The tasks that an export adds to each lane group, by the ends of their ids. */
const HELPERS = ["__rows", "__lanes", "__passed"];

export class Statements {
  readonly #lines: string[] = [];
  readonly #done = new Set<string>();
  readonly #groups: ReadonlyMap<string, Group>;

  constructor(private readonly file: DagFile) {
    this.#groups = new Map(file.dag.groups.map((group) => [group.id, group]));
  }

  /** Each thing comes after all that it reads, and otherwise as it is written. */
  blocks(): string[] {
    const { tasks, laneGroups } = this.file.dag;
    for (const task of inOrder(this.file, tasks)) this.#task(task);
    for (const lanes of laneGroups) this.#group(lanes.id);
    return [
      this.#lines.join("\n"),
      [...laneGroups, ...tasks].flatMap((node) => this.#edges(node)).join("\n"),
    ].filter(Boolean);
  }

  #task(task: Task): void {
    const { file } = this;
    const group = task.inLanes?.endsWith("[]") ? task.inLanes : task.group;
    for (const id of [...task.upstream.filter((id) => file.laneGroups.has(id)), group]) this.#group(id);
    const py = taskOf(file, task, {
      task_id: str(this.#label(task.id, group)),
      task_group: this.#holder(group),
    });
    const isAlone = task.upstream.length === 0 && !task.inLanes && file.childrenOf(task.id).length === 0;
    this.#add(isAlone ? py : [`${file.variable(task.id)} = `, py]);
  }

  #group(id: string | undefined): void {
    if (id === undefined || this.#done.has(id)) return;
    this.#done.add(id);
    const { file } = this;
    const [lanes, group] = [file.laneGroups.get(id), this.#groups.get(id)];
    const parent = group ? group.parent : file.tasks.get(id.slice(0, -"[]".length))?.group;
    for (const before of [parent, ...(lanes?.upstream.filter((one) => file.laneGroups.has(one)) ?? [])])
      this.#group(before);
    const label = this.#label(id, parent).replace("[]", "__each");
    checkGroupName(file, label, { group: id });
    const keywords: Keywords = {
      ...(lanes && keywordsOf(LANE_FIELDS, lanes, file)),
      steered: lanes && isSteered(file, lanes) ? "True" : undefined,
      parent_group: this.#holder(parent),
      prefix_group_id: this.#prefixes(id) ? undefined : "False",
      tooltip: group?.tooltip && str(group.tooltip),
    };
    const helpers = lanes ? HELPERS.map((end) => id.replace("[]", "__each") + end) : [];
    for (const clash of helpers.filter((one) => file.tasks.has(one) || this.#groups.has(one)))
      file.refuse(
        file.tasks.has(clash) ? { task: clash } : { group: clash },
        `The export needs the id "${clash}" for a task of its own.`,
        "Choose another name.",
      );
    const maker = lanes ? file.support("Lanes") : file.use("airflow.sdk.TaskGroup");
    this.#add([`${file.variable(id)} = `, call(maker, [str(label)], keywords)]);
  }

  #add(py: Py): void {
    this.#lines.push(layOut(py, 1));
  }

  #holder(id: string | undefined): string | undefined {
    return id && this.file.variable(id) + (this.file.laneGroups.has(id) ? ".group" : "");
  }

  /** Whether the ids of what is in a group start with the group's. */
  #prefixes(id: string): boolean {
    const { tasks, groups } = this.file.dag;
    const inside = [
      ...tasks.filter(({ group }) => group === id),
      ...groups.filter(({ parent }) => parent === id),
    ];
    return this.#groups.has(id) && inside.every((one) => one.id.startsWith(`${id}.`));
  }

  #label(id: string, group: string | undefined): string {
    return group !== undefined && this.#prefixes(group) ? id.slice(group.length + 1) : id;
  }

  #edges({ id, upstream, inLanes }: GraphNode): string[] {
    const { file } = this;
    const end = (node: string, side: "start" | "end"): string =>
      file.variable(node) + (file.laneGroups.has(node) ? `.${side}` : "");
    const edges = upstream.map((before) => `${end(before, "end")} >> ${end(id, "start")}`);
    const isLast = file.childrenOf(id).length === 0;
    if (inLanes && upstream.length === 0) edges.push(`${end(inLanes, "start")} >> ${end(id, "start")}`);
    if (inLanes && isLast) edges.push(`${end(id, "end")} >> ${end(inLanes, "end")}`);
    if (file.laneGroups.has(id) && !isLast) edges.push(`${file.variable(id)}.fail_run_on_failure()`);
    return edges.map((edge) => layOut(edge, 1));
  }
}

/** A chain may be thousands of tasks long, so this keeps its own stack. */
function inOrder(file: DagFile, tasks: readonly Task[]): Set<Task> {
  const ordered = new Set<Task>();
  const tasksOf = (id: string): Task | readonly Task[] =>
    file.tasks.get(id) ?? tasks.filter(({ inLanes }) => inLanes === id);
  const pending = tasks.toReversed();
  const opened = new Set<Task>();
  for (let task = pending.pop(); task; task = pending.pop()) {
    if (opened.has(task)) ordered.add(task);
    else {
      opened.add(task);
      const before = [...(file.laneGroups.get(task.inLanes ?? "")?.upstream ?? []), ...task.upstream].flatMap(
        tasksOf,
      );
      pending.push(task, ...before.filter((one) => !opened.has(one)).reverse());
    }
  }
  return ordered;
}

/** Rows that are known now are typed and keyed now. */
function rowsKeywords(file: DagFile, lanes: LaneGroup): Keywords {
  const { id, rows, as, key, columns, spellings, where: filter, crossProduct: isProduct } = lanes;
  const where = { group: id, key: "rows" };
  const { fleet } = file.dag;
  if (leavesOf(rows).length > 0) {
    const needsNode = Boolean(columns ?? spellings ?? filter);
    if (needsNode) file.sources.needRowChecker();
    const outer = needsNode && fleet ? { [fleet.as]: fleet.row } : undefined;
    const rules = {
      ...(needsNode && { as }),
      key,
      columns,
      spellings,
      where: filter,
      crossProduct: isProduct,
      outer,
    };
    const given = JSON.stringify(rules);
    return {
      rows: argument(file, rows, { where, isRendered: true }),
      rules: given === "{}" ? undefined : plainJson(file, JSON.parse(given) as Value),
    };
  }
  try {
    const listed = isProduct ? combinations(file, rows as Value, id) : (rowsOf(rows as Value) ?? []);
    const checked = checkRows(listed, lanes, fleet ? { [fleet.as]: fleet.row } : {});
    const [duplicate] = checked.duplicates;
    if (duplicate) throw new UserError(`Two rows have the key "${duplicate.key}"`);
    file.checkMapLength(checked.rows.length, where);
    return {
      keyed: file.data(checked.rows.map(({ key, row, error }) => ({ key, row, ...(error && { error }) }))),
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { keyed: file.refuse(where, `${error.message}.`, "Mend the rows.") };
  }
}

/** Node reads the rules as they are compiled, with their tagged values still tagged. */
function plainJson(file: DagFile, rules: Value): Py {
  const asWritten = (part: Value): Value => {
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(asWritten);
    return {
      $: "dict",
      v: Object.entries(part).map(([name, one]) => [name, asWritten(one as Value)] as const),
    };
  };
  return file.data(asWritten(rules));
}

function combinations(file: DagFile, inputs: Value, id: string): Value[] {
  const product = crossProduct((entriesOf(inputs) ?? []).map(([name, values]) => [String(name), values]));
  file.checkMapLength(product.length, { group: id, key: "expand" });
  const length = product.length > file.options.maxMapLength ? 0 : product.length;
  return Array.from({ length }, (_, position) => product.at(position) as Value);
}
