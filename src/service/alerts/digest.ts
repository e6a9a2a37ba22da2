import type { Alert } from "../../model/alert.js";

const NAMES_IN_TEXT = 10;
const RUNS_IN_GROUP = 100;
const GROUPS_IN_TEXT = 20;

interface Group {
  readonly kind: Alert["kind"];
  readonly fleet: string | null;
  readonly reason: string;
  count: number;
  readonly runs: { readonly dag_id: string; readonly run_id: string | null }[];
}

/** The body of one webhook call. Chat services show `text`; programs read `alerts`. */
export function digestOf(alerts: readonly Alert[]): { text: string; alerts: Group[] } {
  const groups = new Map<string, Group>();
  for (const { kind, dagId, fleet, runId, reason } of alerts) {
    const identity = JSON.stringify([kind, fleet ?? dagId, reason]);
    const group = groups.get(identity) ?? { kind, fleet: fleet ?? null, reason, count: 0, runs: [] };
    groups.set(identity, group);
    if (group.count++ < RUNS_IN_GROUP) group.runs.push({ dag_id: dagId, run_id: runId ?? null });
  }
  const sorted = [...groups.values()].sort((a, b) => b.count - a.count);
  const lines = sorted.slice(0, GROUPS_IN_TEXT).map(describe);
  if (sorted.length > lines.length) lines.push(`and ${sorted.length - lines.length} more`);
  return { text: lines.map(inertInChat).join("\n"), alerts: sorted };
}

function describe({ kind, reason, count, runs }: Group): string {
  const names = [...new Set(runs.map(({ dag_id }) => dag_id))];
  const more = names.length > NAMES_IN_TEXT ? ", …" : "";
  return `${count} ${kind} (${names.slice(0, NAMES_IN_TEXT).join(", ")}${more}): ${reason}`;
}

/** An error or a row must not be able to mention a channel, or pass for a link or another line. */
function inertInChat(line: string): string {
  return line
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/@(?=channel|here|everyone|all)/gi, "@\u200b")
    .replace(/\s+/g, " ");
}
