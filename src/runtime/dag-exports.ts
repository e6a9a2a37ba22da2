/** Finds DAGs, and the functions written inside them, among a module's exports. */

/** A registered symbol, so that a DAG is known even when it comes from another copy of dagfleet. */
export const DAG_BRAND: unique symbol = Symbol.for("dagfleet.dag");

export interface ExportedDag {
  /** The DAG's id, or its fleet's template. */
  readonly name: string;
  /** By `name/task_id`, which no edit changes unless it renames the DAG or the task. */
  readonly functions: ReadonlyMap<string, unknown>;
  /** What its body threw. */
  readonly fault: { readonly thrown: unknown } | undefined;
}

/** Whether a callable's name is that of a function inside a DAG, and not of an export. */
export function isInsideDag(name: string): boolean {
  return name.includes("/");
}

/** The DAGs that are exported, alone or in lists and objects. */
export function exportedDags(exports: object): Set<ExportedDag> {
  const dags = new Set<ExportedDag>();
  const holders = new Set<object>([DAG_BRAND in exports ? [exports] : exports]);
  for (const holder of holders) {
    for (const value of Object.values(holder)) {
      if (typeof value !== "object" || value === null) continue;
      if (DAG_BRAND in value) dags.add(value);
      else if (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) holders.add(value);
    }
  }
  return dags;
}

/** The functions of every exported DAG, by their callables' names. Those of a broken DAG throw its fault. */
export function functionsInDags(exports: object): (name: string) => unknown {
  const dags = new Map(Array.from(exportedDags(exports), (dag) => [dag.name, dag]));
  return (name) => {
    const dag = dags.get(name.slice(0, name.indexOf("/")));
    if (dag?.fault) throw dag.fault.thrown;
    return dag?.functions.get(name);
  };
}
