type Query = Record<string, string | number | undefined>;

/** Ids are users' text, so each is one encoded segment. */
function pathOf(segments: (string | number)[], query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `/${segments.map(encodeURIComponent).join("/")}${search.size > 0 ? `?${search}` : ""}`;
}

export const paths = {
  dags: (query?: Query) => pathOf(["dags"], query),
  runs: (query?: Query) => pathOf(["runs"], query),
  fleet: (id: string, query?: Query) => pathOf(["fleets", id], query),
  dag: (id: string, query?: Query) => pathOf(["dags", id], query),
  run: (id: string, query?: Query) => pathOf(["runs", id], query),
  task: (runId: string, taskId: string, mapIndex: number, query?: Query) =>
    pathOf(["runs", runId, "tasks", taskId, mapIndex], query),
};
