import type { ReactNode } from "react";
import { Doc } from "../../components/doc";
import { Panel, Properties } from "../../components/properties";
import { formatCount } from "../../lib/format";
import { paths } from "../../lib/paths";
import { useUrlParams } from "../../lib/url-state";
import { GraphView } from "../graph/graph-view";
import { TaskSettings } from "../graph/task-settings";
import type { TaskTree } from "../graph/task-tree";

export function GraphTab({ dagId, tree }: { dagId: string; tree: TaskTree }): ReactNode {
  const url = useUrlParams();
  const { task, lanes } = tree.byId.get(url.get("task") ?? "") ?? {};
  // A second click on the chosen task lets it go.
  const hrefOf = ({ id }: { id: string }): string =>
    paths.dag(dagId, { ...Object.fromEntries(url), task: id === task?.id ? undefined : id });
  return (
    <div className="with-aside">
      <div className="stack">
        <GraphView tree={tree} chosen={task?.id} hrefOf={hrefOf} />
      </div>
      {task && (
        <aside className="stack" aria-label="The chosen task">
          <Panel title={task.id}>
            <TaskSettings task={lanes ? { ...task, ...lanes } : task} />
            {lanes && <Properties items={[["Lanes at once", formatCount(lanes.max_active)]]} />}
          </Panel>
          {task.doc && (
            <Panel title="Doc">
              <Doc text={task.doc} />
            </Panel>
          )}
        </aside>
      )}
    </div>
  );
}
