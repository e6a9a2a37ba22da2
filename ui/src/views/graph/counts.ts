import { BY_URGENCY } from "../../../../src/server/contract/letters";
import type { StateCounts, TaskState } from "../../api/types";
import { formatCount } from "../../lib/format";
import { STATE_LABELS } from "../../lib/states";

/** The states that have any instances, those that most need attention first. */
export function statesIn(counts: StateCounts): TaskState[] {
  return BY_URGENCY.filter((state) => counts[state]);
}

export function totalOf(counts: StateCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export function describeCounts(counts: StateCounts): string {
  const amount = (state: TaskState): string =>
    totalOf(counts) > 1 ? `${formatCount(counts[state] ?? 0)} ` : "";
  const parts = statesIn(counts).map((state) => amount(state) + STATE_LABELS[state].toLowerCase());
  return parts.join(", ") || "not in this run";
}

/** A state that the address names, unless it was mistyped. */
export function stateNamed(name: string | null): TaskState | undefined {
  return BY_URGENCY.find((state) => state === name);
}
