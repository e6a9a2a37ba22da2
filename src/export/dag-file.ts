import type { Diagnostics } from "../compile/diagnostics.js";
import type { CompiledDag, Where } from "../compile/index.js";
import type { Callable } from "../model/arg.js";
import type { Dag, GraphNode, LaneGroup, Task } from "../model/dag.js";
import type { Value } from "../model/value.js";
import { Imports } from "./imports.js";
import { type AirflowMajor, type Drop, type ExportOptions, SUPPORT } from "./options.js";
import { call, literal, type Py, str } from "./python.js";
import type { Sources } from "./sources.js";

/** One DAG's Python file while it is written. */
export class DagFile {
  readonly dag: Dag;
  readonly airflow: AirflowMajor;
  readonly imports: Imports;
  readonly tasks: ReadonlyMap<string, Task>;
  readonly laneGroups: ReadonlyMap<string, LaneGroup>;
  readonly #variables = new Map<string, string>();
  readonly #children = new Map<string, GraphNode[]>();

  constructor(
    private readonly compiled: CompiledDag,
    readonly options: ExportOptions,
    readonly sources: Sources,
    private readonly diagnostics: Diagnostics,
  ) {
    this.dag = compiled.dag;
    this.airflow = options.airflow;
    this.imports = new Imports(options.airflow);
    this.tasks = new Map(this.dag.tasks.map((task) => [task.id, task]));
    this.laneGroups = new Map(this.dag.laneGroups.map((lanes) => [lanes.id, lanes]));
    for (const node of [...this.dag.tasks, ...this.dag.laneGroups]) {
      for (const id of node.upstream) this.#children.set(id, [...this.childrenOf(id), node]);
    }
  }

  readonly use = (path: string): string => this.imports.use(path);

  support(name: string): string {
    return this.use(`${SUPPORT}.${name}`);
  }

  data(value: Value): Py {
    return literal(value, this.use);
  }

  /** The variable that holds a task, a group or a lane group. */
  variable(id: string): string {
    const name = this.#variables.get(id) ?? this.imports.variable(id.replace("[]", "_lanes"));
    this.#variables.set(id, name);
    return name;
  }

  childrenOf(id: string): readonly GraphNode[] {
    return this.#children.get(id) ?? [];
  }

  /** How the support package names a function. */
  reference(callable: Callable, where: Where): string {
    if ("path" in callable) return str(callable.path);
    return str(`${this.sources.need(callable, this.compiled.locate(where))}#${callable.name}`);
  }

  /** A Python function or class, imported as the file is parsed. */
  loaded(callable: Callable, where: Where): Py {
    if (callable.runtime === "python") return call(this.support("load"), [this.reference(callable, where)]);
    return this.refuse(where, "Airflow needs a Python function here.", "Write it in Python.");
  }

  /** Gives a stand-in, so that the rest of the DAG is still checked. */
  refuse(where: Where, message: string, hint: string): Py {
    this.diagnostics.error(this.compiled.locate(where), message, { hint });
    return "None";
  }

  warn(where: Where, message: string, hint?: string): void {
    this.diagnostics.warning(this.compiled.locate(where), message, { hint });
  }

  /** Refuses what Airflow cannot do, unless the user has agreed to go without. */
  drop(what: Drop, where: Where, message: string, otherWay?: string): void {
    if (this.options.drop.includes(what)) return;
    this.refuse(where, message, `To export without it, add --drop ${what}.${otherWay ? ` ${otherWay}` : ""}`);
  }

  checkMapLength(length: number, where: Where): void {
    const { maxMapLength } = this.options;
    if (length <= maxMapLength) return;
    const hint = `Raise core.max_map_length in Airflow, and add --max-map-length ${length}.`;
    this.refuse(where, `This makes ${length} items, and Airflow maps over at most ${maxMapLength}.`, hint);
  }
}
