import { type ReactNode, useMemo } from "react";
import { useApi } from "../../api/queries";
import type { Graph, RunDetail } from "../../api/types";
import { Page } from "../../components/page";
import { StateBadge } from "../../components/state";
import { Loaded, Notice } from "../../components/status";
import { Ago, Duration } from "../../components/time";
import { UrlTabs } from "../../components/url-tabs";
import { formatCount, sentence } from "../../lib/format";
import { paths } from "../../lib/paths";
import { GraphView } from "../graph/graph-view";
import { stagesById, taskTree } from "../graph/task-tree";
import { FailuresTab } from "./failures-tab";
import { LanesTab } from "./lanes-tab";
import { RunActions } from "./run-actions";
import { RunDetails } from "./run-details";
import { RUN_TYPES, type RunView, runTitle, stageHref } from "./run-view";
import { TasksTab } from "./tasks-tab";
import { TimelineTab } from "./timeline-tab";
import "../../components/segments.css";
import "./run.css";

export function RunPage({ runId }: { runId: string }): ReactNode {
  const params = { run_id: runId };
  const run = useApi("/runs/{run_id}", { params }, { exact: true });
  const graph = useApi("/runs/{run_id}/graph", { params }, { every: "never" });
  return (
    <Loaded query={run}>
      {(run) => <Loaded query={graph}>{(graph) => <Run key={runId} run={run} graph={graph} />}</Loaded>}
    </Loaded>
  );
}

function Run({ run, graph }: { run: RunDetail; graph: Graph }): ReactNode {
  const tree = useMemo(() => taskTree(graph), [graph]);
  const view: RunView = { run, graph, tree, stages: stagesById(run.stages) };
  const failures = (
    <>
      Failures{" "}
      {run.counts.failed ? <span className="tab-count">{formatCount(run.counts.failed)}</span> : null}
    </>
  );
  return (
    <Page
      fill
      title={runTitle(run)}
      crumbs={[
        { label: "DAGs", href: paths.dags() },
        { label: run.dag_id, href: paths.dag(run.dag_id) },
      ]}
      badges={<StateBadge state={run.state} />}
      facts={
        <>
          <span>{RUN_TYPES[run.type]}</span>
          <span>
            {run.started_at ? "Started" : "Created"} <Ago at={run.started_at ?? run.created_at} />
          </span>
          {run.started_at && (
            <span>
              {run.ended_at ? "Took" : "Running for"} <Duration from={run.started_at} to={run.ended_at} />
            </span>
          )}
          <code className="wide-only">{run.run_id}</code>
        </>
      }
      actions={<RunActions run={run} />}
    >
      {run.error && <Notice tone="warn">The run was cut short. {sentence(run.error)}</Notice>}
      <UrlTabs
        label="Views of the run"
        tabs={[
          graph.lane_groups.length > 0 && { id: "lanes", label: "Lanes", content: <LanesTab {...view} /> },
          { id: "tasks", label: "Tasks", content: <TasksTab {...view} /> },
          { id: "failures", label: failures, content: <FailuresTab {...view} /> },
          { id: "timeline", label: "Timeline", content: <TimelineTab {...view} /> },
          {
            id: "graph",
            label: "Graph",
            content: (
              <GraphView tree={tree} stages={view.stages} hrefOf={(task) => stageHref(run.run_id, task)} />
            ),
          },
          { id: "details", label: "Details", content: <RunDetails run={run} /> },
        ]}
      />
    </Page>
  );
}
