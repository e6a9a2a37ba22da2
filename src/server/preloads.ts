import { API_ROOT } from "./contract/index.js";
import type { RunReader } from "./views/run-reader.js";

/**
 * A `Link` header for a page of the UI, so that the server answers while the browser loads the UI.
 * An answer is kept until it is used, so name only what the view reads as it opens, letter for letter.
 */
export async function preloadsFor(page: URL, runs: RunReader): Promise<string> {
  const reads = ["/me", ...(await firstReadsOf(page, runs))];
  return reads.map((read) => `<${API_ROOT}${read}>; rel=preload; as=fetch; crossorigin`).join(", ");
}

async function firstReadsOf({ pathname, search }: URL, runs: RunReader): Promise<string[]> {
  const [, view, id = ""] = /^\/(fleets|runs)\/([\w%.~!*'()-]+)$/.exec(pathname) ?? [];
  if (view === "fleets") return [`${pathname}/rows?runs=20&limit=10000`, pathname];
  if (view !== "runs") return [];
  // Another tab or a filter needs other lanes. Why a run cannot be opened is for the view to say.
  const report = search === "" ? await runs.open(id).catch(() => undefined) : undefined;
  const group = report?.dag.laneGroups[0];
  const lanes = group ? [`${pathname}/lanes/${encodeURIComponent(group.id)}?limit=10000`] : [];
  return [pathname, `${pathname}/graph`, ...lanes];
}
