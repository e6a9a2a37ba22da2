import { type Change, diffDags } from "../../project/plan/dag-diff.js";
import type { LiveConfig } from "../live-config/index.js";
import type { RowsWanted, TableDescription } from "./description.js";
import type { EditRequest, Proposal, Refused } from "./table-desk.js";

export type { EditRequest, Refused, RowsWanted, TableDescription };

export interface EditPlan extends Omit<Proposal, "changed"> {
  readonly changed: readonly { readonly dagId: string; readonly changes: readonly Change[] }[];
}

export function describeTable(
  live: LiveConfig,
  fleet: string,
  wanted: RowsWanted,
): Promise<TableDescription | Refused> {
  return live.inTurn(async () => {
    await live.step();
    return live.thread.call("describeTable", fleet, wanted);
  });
}

/** Resolves once the edit is deployed. Edits take turns, so of two with the same revision the second is refused. */
export function editRow(
  live: LiveConfig,
  request: EditRequest,
  isDryRun: boolean,
): Promise<EditPlan | Refused> {
  return live.inTurn(async () => {
    await live.step();
    const proposal = await live.thread.call("proposeEdit", request);
    if ("refused" in proposal) return proposal;
    const changed = proposal.changed.map(({ dagId, dag }) => {
      const deployed = live.parts.catalog.dags.get(dagId);
      return { dagId, changes: dag && deployed ? diffDags(deployed.dag, dag) : [] };
    });
    const refused = isDryRun ? undefined : await live.thread.call("saveEdit");
    if (refused) return refused;
    if (!isDryRun) await live.step(proposal.revision);
    return { ...proposal, changed };
  });
}
