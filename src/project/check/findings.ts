import { Diagnostics } from "../../compile/diagnostics.js";
import type { CompiledDag } from "../../compile/index.js";
import type { Diagnostic } from "../../model/diagnostic.js";

/** Gathers what is wrong with compiled DAGs, and tells a fault of a template from one of some of its rows. */
export class Findings {
  readonly #faults = new Map<string, { fault: Diagnostic; dags: Set<CompiledDag> }>();
  readonly #fleetSizes = new Map<string, number>();

  constructor(dags: readonly CompiledDag[]) {
    for (const compiled of dags) {
      const fleet = fleetOf(compiled);
      if (fleet !== undefined) this.#fleetSizes.set(fleet, (this.#fleetSizes.get(fleet) ?? 0) + 1);
    }
  }

  /** Without a DAG, the fault stays where it is, whichever rows bring it out. */
  add(fault: Diagnostic, compiled?: CompiledDag): void {
    const identity = [
      compiled && fleetOf(compiled),
      fault.file,
      fault.line,
      fault.column,
      fault.message,
    ].join();
    const found = this.#faults.get(identity) ?? { fault, dags: new Set() };
    this.#faults.set(identity, found);
    if (compiled) found.dags.add(compiled);
  }

  get diagnostics(): Diagnostic[] {
    const diagnostics = new Diagnostics();
    for (const { fault, dags } of this.#faults.values()) {
      for (const diagnostic of this.#placed(fault, [...dags])) diagnostics.add(diagnostic);
    }
    return diagnostics.list;
  }

  #placed(fault: Diagnostic, dags: readonly CompiledDag[]): Diagnostic[] {
    const [first] = dags;
    if (!first) return [fault];
    const fleet = fleetOf(first);
    if (fleet === undefined || dags.length === this.#fleetSizes.get(fleet)) {
      return [{ ...fault, dagId: first.dag.fleet?.template ?? first.dag.id }];
    }
    const { file, line, column } = fault;
    const related = [{ file, line, column, message: "The template is at fault here for this row." }];
    return dags.map(({ dag, rowPosition }) => ({ ...fault, ...rowPosition, dagId: dag.id, related }));
  }
}

function fleetOf({ dag, file }: CompiledDag): string | undefined {
  return dag.fleet && `${file}\n${dag.fleet.template}`;
}
