import { resolve } from "node:path";
import type { Dag } from "../../model/dag.js";
import { entriesOf, itemsOf } from "../../model/value.js";
import type { DeployedDag } from "../catalog.js";

/** As much of a deployed DAG as it takes to judge a change. */
export interface DagSummary {
  readonly id: string;
  readonly version: string;
  /** Absolute. */
  readonly file: string;
  readonly template?: string;
  readonly rowKey?: string;
  readonly extent: number;
  readonly isRetired: boolean;
}

export function summariesOf(dags: Iterable<DeployedDag>, folder: string): DagSummary[] {
  const paths = new Map<string, string>();
  return Array.from(dags, ({ dag, version, file, retiredAt }) => {
    const path = paths.get(file) ?? resolve(folder, file);
    paths.set(file, path);
    const member = { template: dag.fleet?.template, rowKey: dag.fleet?.key };
    return {
      id: dag.id,
      version,
      file: path,
      ...member,
      extent: extentOf(dag),
      isRetired: retiredAt !== null,
    };
  });
}

/** Its tasks and the rows of its lanes, of which a file that is cut short has fewer. */
export function extentOf({ tasks, laneGroups }: Dag): number {
  return laneGroups.reduce(
    (sum, { rows }) => sum + ((itemsOf(rows) ?? entriesOf(rows))?.length ?? 0),
    tasks.length,
  );
}

/** The compiling thread's copy of what is deployed and not retired. */
export class Deployed {
  readonly byId = new Map<string, DagSummary>();
  readonly byFile = new Map<string, Set<DagSummary>>();

  update(changed: readonly DagSummary[]): void {
    for (const dag of changed) {
      const old = this.byId.get(dag.id);
      if (old) this.forget(old);
      if (dag.isRetired) continue;
      this.byId.set(dag.id, dag);
      this.byFile.set(dag.file, (this.byFile.get(dag.file) ?? new Set()).add(dag));
    }
  }

  private forget(dag: DagSummary): void {
    this.byId.delete(dag.id);
    const neighbours = this.byFile.get(dag.file);
    neighbours?.delete(dag);
    if (neighbours?.size === 0) this.byFile.delete(dag.file);
  }
}
