import { isoTime } from "../../model/time.js";
import { withoutKey } from "../../project/run-report.js";
import type { Service } from "../../service/service.js";
import type { Failure } from "../../store/failures.js";
import { pacer } from "../../store/pace.js";
import type * as api from "../contract/index.js";

const MOST_FAILURES = 10_000;
const MOST_GROUPS = 50;
const EXAMPLES = 5;

interface Group {
  readonly json: api.RecentFailure;
  readonly dags: Set<string>;
}

/** Failures with one cause: the same task of a DAG or a fleet, and the same error but for its own key. */
export async function recentFailures(
  { store, catalog }: Service,
  since: number,
): Promise<Pick<api.Overview, "failures" | "failures_truncated">> {
  const { failures, truncated } = await store.failures.since(since, MOST_FAILURES);
  const groups = new Map<string, Group>();
  const pace = pacer();
  for (const [index, failure] of failures.entries()) {
    const { dagId, taskId, runId, mapIndex, endedAt } = failure;
    const { fleet, laneGroups = [] } = catalog.dags.get(dagId)?.dag ?? {};
    const isOfLanes = laneGroups.some(({ id }) => id === taskId);
    // These only repeat what their run, or their lanes, have to say.
    if (isStoppedWithRun(failure) || (isOfLanes && /^\d+ of \d+ lanes failed/.test(failure.error ?? "")))
      continue;
    const error = failure.error ?? "failed";
    const general = withoutKey(withoutKey(error, failure.key), fleet?.key ?? null);
    const cause = `${fleet?.template ?? dagId}\n${taskId}\n${general}`;
    const group = groups.get(cause) ?? {
      json: {
        fleet: fleet?.template ?? null,
        task_id: taskId,
        error,
        count: 0,
        dags: 0,
        last_at: isoTime(endedAt),
        examples: [],
      },
      dags: new Set(),
    };
    groups.set(cause, group);
    const { json, dags } = group;
    if (json.error !== error) json.error = general;
    json.count++;
    json.dags = dags.add(dagId).size;
    if (json.examples.length < EXAMPLES) {
      const key = failure.key ?? fleet?.key ?? null;
      json.examples.push({ dag_id: dagId, run_id: runId, map_index: isOfLanes ? null : mapIndex, key });
    }
    if (index % 500 === 0) await pace();
  }
  return {
    failures: [...groups.values()].slice(0, MOST_GROUPS).map(({ json }) => json),
    failures_truncated: truncated || groups.size > MOST_GROUPS,
  };
}

function isStoppedWithRun({ taskId, error }: Failure): boolean {
  return taskId !== null && error?.startsWith("stopped: ") === true;
}
