import type { CompiledDag } from "../../compile/index.js";
import { isOurs, type Task } from "../../model/dag.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { describeLack, entry, installAdvice } from "../../operators/foreign/protocol.js";
import { callEach, type RuntimeOptions } from "../../runtime/index.js";
import { Findings } from "./findings.js";

type Lack = Pick<Diagnostic, "message" | "hint">;

/** Which of the operators that are not ours lack a Python package. It imports nothing, so it is quick. */
export class Packages {
  readonly #served = new Set<string>();
  #lacks = new Map<string, Lack>();

  constructor(private readonly options: RuntimeOptions) {}

  /** Starts Python only for operators that have not yet been seen to have all that they need. */
  async look(dags: readonly CompiledDag[]): Promise<void> {
    const unknown = new Set<string>();
    for (const { dag } of dags)
      for (const task of dag.tasks)
        if (!isOurs(task) && !this.#served.has(task.operator)) unknown.add(task.operator);
    this.#lacks = new Map();
    if (unknown.size === 0) return;
    const paths = [...unknown];
    const [result] = await callEach(this.options, [{ callable: entry("lacking"), kwargs: { paths } }]);
    for (const [index, path] of paths.entries()) {
      if (result?.kind !== "returned") {
        this.#lacks.set(path, { message: `${path} needs Python, with Airflow.`, hint: result?.error });
        continue;
      }
      const packages = (result.value as string[][])[index] ?? [];
      const hint = `The DAG cannot run here without it. ${installAdvice(packages, this.options.python)}`;
      if (packages.length === 0) this.#served.add(path);
      else this.#lacks.set(path, { message: `${describeLack(path, packages)}.`, hint });
    }
  }

  isLacking({ operator }: Task): boolean {
    return this.#lacks.has(operator);
  }

  diagnostics(dags: readonly CompiledDag[], severity: Diagnostic["severity"]): Diagnostic[] {
    if (this.#lacks.size === 0) return [];
    const findings = new Findings(dags);
    for (const compiled of dags) {
      for (const task of compiled.dag.tasks) {
        const lack = this.#lacks.get(task.operator);
        if (lack) findings.add({ severity, ...compiled.locate(whereNamed(task)), ...lack }, compiled);
      }
    }
    return findings.diagnostics;
  }
}

export function whereNamed({ id, decorator }: Task): { task: string; key: string } {
  return { task: id, key: decorator ? "decorator" : "operator" };
}
