import type { Failure } from "../../compile/index.js";
import type { DagSummary } from "./deployed.js";

/** `isBroken` for many DAGs and many failures at once. It also says which failure is to blame. */
export class FailureIndex {
  private readonly byId = new Map<string, Failure>();
  private readonly byScope = new Map<string, Failure>();

  constructor(failures: readonly Failure[]) {
    for (const failure of failures) {
      const { file, dagId, template, rowKey } = failure;
      if (dagId !== undefined) this.byId.set(dagId, failure);
      if (dagId === undefined || template !== undefined)
        this.byScope.set(scope(file, template, rowKey), failure);
    }
  }

  /** The most particular one. */
  of({ id, file, template, rowKey }: DagSummary): Failure | undefined {
    if (this.byId.size + this.byScope.size === 0) return undefined;
    return (
      this.byId.get(id) ??
      this.byScope.get(scope(file, template, rowKey)) ??
      this.byScope.get(scope(file, template)) ??
      this.byScope.get(scope(file))
    );
  }
}

function scope(file: string, template?: string, rowKey?: string): string {
  return JSON.stringify([file, template, rowKey]);
}
