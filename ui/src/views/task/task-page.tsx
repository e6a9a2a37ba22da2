import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { GraphTask, TaskDetail, Waiting } from "../../api/types";
import { Doc } from "../../components/doc";
import { Page } from "../../components/page";
import { Panel, Properties, valueProperties } from "../../components/properties";
import { StateBadge } from "../../components/state";
import { Loaded, Notice } from "../../components/status";
import { Ago, Duration } from "../../components/time";
import { UrlTabs } from "../../components/url-tabs";
import { paths } from "../../lib/paths";
import { TaskSettings } from "../graph/task-settings";
import { instanceLabel, runTitle } from "../run/run-view";
import { LaneSteps } from "./lane-steps";
import { LogTab } from "./log-tab";
import { TaskActions } from "./task-actions";
import { ArgumentsTab, OutputTab, TriesTab } from "./task-tabs";
import type { InstanceParams } from "./use-log";
import "./task.css";

export function TaskPage(props: { runId: string; taskId: string; mapIndex: number }): ReactNode {
  const params = { run_id: props.runId, task_id: props.taskId, map_index: props.mapIndex };
  const task = useApi("/runs/{run_id}/tasks/{task_id}/{map_index}", { params }, { exact: true, every: 500 });
  return (
    <Loaded query={task}>
      {(task) => <Task key={JSON.stringify(params)} params={params} task={task} />}
    </Loaded>
  );
}

function Task({ params, task }: { params: InstanceParams; task: TaskDetail }): ReactNode {
  const { run_id, dag_id, task_id, state } = task;
  // Only for its date. Without `exact` it is cached apart from the run page's reading, which must stay live.
  const run = useApi("/runs/{run_id}", { params: { run_id } }, { every: "never" }).data;
  const graph = useApi("/runs/{run_id}/graph", { params: { run_id } }, { every: "never" }).data;
  const definition = graph?.tasks.find(({ id }) => id === task_id);
  const label = instanceLabel(task.key, task.map_index);
  return (
    <Page
      fill
      title={label === null ? task_id : `${task_id} · ${label}`}
      crumbs={[
        { label: "DAGs", href: paths.dags() },
        { label: dag_id, href: paths.dag(dag_id) },
        { label: run ? runTitle(run) : run_id, href: paths.run(run_id) },
      ]}
      badges={<StateBadge state={state} />}
      facts={
        task.started_at && (
          <>
            <span>Try {task.tries}</span>
            <span>
              Started <Ago at={task.started_at} />
            </span>
            {(task.ended_at || state === "running") && (
              <span>
                {task.ended_at ? "Took" : "Running for"}{" "}
                <Duration from={task.started_at} to={task.ended_at} />
              </span>
            )}
          </>
        )
      }
      actions={<TaskActions task={task} />}
    >
      {graph && definition && <LaneSteps task={task} graph={graph} groupId={definition.lane_group} />}
      {task.waiting && <WhyWaiting waiting={task.waiting} />}
      {task.error && (
        <Notice tone={state === "failed" ? "bad" : state === "up_for_retry" ? "warn" : "info"}>
          <pre className="value-text task-error">{task.error}</pre>
        </Notice>
      )}
      <UrlTabs
        label="Views of the task"
        tabs={[
          { id: "log", label: "Log", content: <LogTab params={params} task={task} /> },
          { id: "tries", label: `Tries (${task.history.length})`, content: <TriesTab task={task} /> },
          { id: "arguments", label: "Arguments", content: <ArgumentsTab params={params} /> },
          { id: "output", label: "Output", content: <OutputTab params={params} task={task} /> },
          { id: "details", label: "Details", content: <TaskDetails task={task} definition={definition} /> },
        ]}
      />
    </Page>
  );
}

function WhyWaiting({ waiting: { message, until, run_id } }: { waiting: Waiting }): ReactNode {
  return (
    <Notice icon={Hourglass}>
      {message}{" "}
      {until && (
        <>
          It is due <Ago at={until} />.
        </>
      )}
      {run_id && (
        <Link className="link" href={paths.run(run_id)}>
          See that run
        </Link>
      )}
    </Notice>
  );
}

function TaskDetails({ task, definition }: { task: TaskDetail; definition?: GraphTask }): ReactNode {
  return (
    <div className="panels">
      {definition && (
        <Panel title="Settings">
          <TaskSettings task={definition} />
        </Panel>
      )}
      {task.row !== null && (
        <Panel title="The row of its lane">
          <Properties items={valueProperties(task.row)} />
        </Panel>
      )}
      {definition?.doc && (
        <Panel title="Doc">
          <Doc text={definition.doc} />
        </Panel>
      )}
    </div>
  );
}
