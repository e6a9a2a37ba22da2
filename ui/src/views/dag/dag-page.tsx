import { CalendarClock, FileCode, Table2 } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { DagDetail } from "../../api/types";
import { Doc } from "../../components/doc";
import { Page } from "../../components/page";
import { StateBadge } from "../../components/state";
import { Loaded, Notice } from "../../components/status";
import { Ago } from "../../components/time";
import { UrlTabs } from "../../components/url-tabs";
import { sentence } from "../../lib/format";
import { paths } from "../../lib/paths";
import { taskTree } from "../graph/task-tree";
import { ConfigTab, SourceTab } from "./config-tabs";
import { DagActions } from "./dag-actions";
import { DagAside } from "./dag-aside";
import { DurationsTab } from "./durations-tab";
import { GraphTab } from "./graph-tab";
import { RunGrid } from "./run-grid";
import { VersionsTab } from "./versions-tab";
import "../../components/segments.css";
import "./dag.css";

export default function DagPage({ dagId }: { dagId: string }): ReactNode {
  const dag = useApi("/dags/{dag_id}", { params: { dag_id: dagId } }, { exact: true });
  return <Loaded query={dag}>{(dag) => <Dag key={dagId} dag={dag} />}</Loaded>;
}

function Dag({ dag }: { dag: DagDetail }): ReactNode {
  const { dag_id, fleet } = dag;
  const tree = useMemo(() => taskTree(dag.graph), [dag.graph]);
  const runs = (
    <div className="with-aside">
      <RunGrid dag={dag} tree={tree} />
      <DagAside dag={dag} />
    </div>
  );
  const doc = dag.doc && (
    <article className="card dag-doc">
      <Doc text={dag.doc} />
    </article>
  );
  return (
    <Page
      fill
      title={dag.display_name ?? dag_id}
      crumbs={[
        { label: "DAGs", href: paths.dags() },
        ...(fleet ? [{ label: fleet.name, href: paths.fleet(fleet.id) }] : []),
      ]}
      badges={
        <>
          {dag.retired_at ? (
            <StateBadge state="removed">Retired</StateBadge>
          ) : (
            dag.paused && <StateBadge state="paused" />
          )}
          {dag.tags.map((tag) => (
            <Link key={tag} className="tag" href={paths.dags({ tag })}>
              {tag}
            </Link>
          ))}
        </>
      }
      facts={
        <>
          {dag.description && <span>{dag.description}</span>}
          <span>
            <CalendarClock aria-hidden /> {dag.schedule}
          </span>
          <Link href={paths.dag(dag_id, { tab: "source" })}>
            {fleet ? <Table2 aria-hidden /> : <FileCode aria-hidden />} {dag.file}
          </Link>
        </>
      }
      actions={!dag.retired_at && <DagActions dag={dag} />}
    >
      {dag.retired_at && (
        <Notice>
          Its file or its row went <Ago at={dag.retired_at} />. It keeps its history, and comes back if they
          do.
        </Notice>
      )}
      <ConfigError dagId={dag_id} />
      <UrlTabs
        label="Views of the DAG"
        tabs={[
          { id: "runs", label: "Runs", content: runs },
          { id: "graph", label: "Graph", content: <GraphTab dagId={dag_id} tree={tree} /> },
          { id: "durations", label: "Durations", content: <DurationsTab dag={dag} /> },
          Boolean(doc) && { id: "docs", label: "Docs", content: doc },
          { id: "config", label: "Config", content: <ConfigTab dag={dag} /> },
          { id: "source", label: "Source", content: <SourceTab dag={dag} /> },
          { id: "versions", label: "Versions", content: <VersionsTab dag={dag} /> },
        ]}
      />
    </Page>
  );
}

function ConfigError({ dagId }: { dagId: string }): ReactNode {
  const { data } = useApi("/config", { query: { dag_id: dagId } });
  const error = data?.diagnostics.find(({ severity }) => severity === "error");
  if (!error) return null;
  const { file, line, message, kept } = error;
  return (
    <Notice
      tone="bad"
      action={
        <Link className="button" data-size="small" href="/config">
          See the error
        </Link>
      }
    >
      <code>
        {file}:{line}
      </code>{" "}
      {sentence(message)} {kept.count > 0 && "This DAG stays at its last good version."}
    </Notice>
  );
}
