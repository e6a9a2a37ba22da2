import { CircleCheck, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { RunFailure } from "../../api/types";
import { StateMark } from "../../components/state";
import { Empty, Loaded } from "../../components/status";
import { formatCount, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import type { RunView } from "./run-view";

export function FailuresTab(view: RunView): ReactNode {
  const { run } = view;
  const failures = useApi("/runs/{run_id}/failures", { params: { run_id: run.run_id } }, { every: 2000 });
  return (
    <Loaded query={failures}>
      {({ items, total }) =>
        items.length === 0 ? (
          <div className="card">
            <Empty icon={CircleCheck} title={run.ended_at ? "No task failed" : "No task has failed so far"} />
          </div>
        ) : (
          <>
            <ul className="card plain-list run-failures">
              {items.map((failure) => (
                <Failure key={`${failure.task_id} ${failure.error}`} view={view} failure={failure} />
              ))}
            </ul>
            {total > items.length && (
              <p className="muted">And {plural(total - items.length, "rarer error")}.</p>
            )}
          </>
        )
      }
    </Loaded>
  );
}

function Failure({ view: { run, tree }, failure }: { view: RunView; failure: RunFailure }): ReactNode {
  const { task_id, error, count, keys, map_index } = failure;
  const task = tree.byId.get(task_id)?.task;
  const group = task ? task.lane_group : task_id;
  const all = paths.run(
    run.run_id,
    task ? { tab: "tasks", task: task_id, state: "failed" } : { group: task_id, state: "failed" },
  );
  const hrefOf = (key: string): string =>
    group && !task?.mapped ? paths.run(run.run_id, { group, q: key, state: "failed" }) : all;
  return (
    <li>
      <div className="row">
        <StateMark state="failed" />
        <b>{task_id}</b>
        {count > 1 && <span className="muted">{formatCount(count)} times</span>}
        {task && map_index !== null && (
          <Link className="button push" data-size="small" href={paths.task(run.run_id, task_id, map_index)}>
            <ScrollText aria-hidden />
            {count > 1 ? "Read one log" : "Read the log"}
          </Link>
        )}
      </div>
      <pre className="value-text">{error}</pre>
      {keys.length > 0 && (
        <div className="row failure-keys">
          {[...new Set(keys)].map((key) => (
            <Link key={key} className="tag truncate" href={hrefOf(key)}>
              {key}
            </Link>
          ))}
          {count > keys.length && (
            <Link className="link small" href={all}>
              and {formatCount(count - keys.length)} more
            </Link>
          )}
        </div>
      )}
    </li>
  );
}
