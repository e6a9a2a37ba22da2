import { GitCompare } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useApi } from "../../api/queries";
import type { DagDetail, Version, VersionDetail } from "../../api/types";
import { CodeLines } from "../../components/code-lines";
import { Empty, Loaded } from "../../components/status";
import { formatTime, plural } from "../../lib/format";
import { setUrlParams, useUrlParams } from "../../lib/url-state";
import { definitionText } from "./config-text";
import { type DiffLine, diffLines } from "./diff-lines";

const TONES = { "+": "added", "-": "removed", "@": "heading", " ": undefined } as const;

function NoDiff({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="card">
      <Empty icon={GitCompare} title={title}>
        {children}
      </Empty>
    </div>
  );
}

export function VersionsTab({ dag: { dag_id } }: { dag: DagDetail }): ReactNode {
  const versions = useApi("/dags/{dag_id}/versions", { params: { dag_id }, query: { limit: 1000 } });
  return <Loaded query={versions}>{({ items }) => <Versions dagId={dag_id} versions={items} />}</Loaded>;
}

function Versions({ dagId, versions }: { dagId: string; versions: Version[] }): ReactNode {
  const url = useUrlParams();
  const named = (name: string): Version | undefined =>
    versions.find(({ version }) => version === url.get(name));
  const to = named("to") ?? versions.find(({ is_current }) => is_current) ?? versions[0];
  const from =
    to && (named("from") ?? versions[versions.indexOf(to) + 1] ?? versions.find((each) => each !== to));
  if (!to || !from) {
    return (
      <NoDiff title="It has had one version">
        When its config or its row changes, you can compare the two here.
      </NoDiff>
    );
  }
  const picker = (label: string, name: string, chosen: Version): ReactNode => (
    <label className="row version-picker">
      {label}
      <select
        className="input"
        value={chosen.version}
        onChange={(event) => setUrlParams({ from: from.version, to: to.version, [name]: event.target.value })}
      >
        {versions.map(({ version, created_at, is_current }) => (
          <option key={version} value={version}>
            {version.slice(0, 8)} · {formatTime(created_at)}
            {is_current && " · current"}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      <div className="row">
        {picker("From", "from", from)}
        {picker("To", "to", to)}
        <span className="muted push">{plural(versions.length, "version")}</span>
      </div>
      <Comparison dagId={dagId} from={from.version} to={to.version} />
    </>
  );
}

function Comparison({ dagId: dag_id, from, to }: { dagId: string; from: string; to: string }): ReactNode {
  const before = useApi(
    "/dags/{dag_id}/versions/{version}",
    { params: { dag_id, version: from } },
    { every: "never" },
  );
  const after = useApi(
    "/dags/{dag_id}/versions/{version}",
    { params: { dag_id, version: to } },
    { every: "never" },
  );
  return (
    <Loaded query={before}>
      {(before) => <Loaded query={after}>{(after) => <Diff before={before} after={after} />}</Loaded>}
    </Loaded>
  );
}

function Diff({ before, after }: { before: VersionDetail; after: VersionDetail }): ReactNode {
  const lines = useMemo(
    () => diffLines(definitionText(before.definition), definitionText(after.definition)),
    [before, after],
  );
  if (!lines) return <NoDiff title="They differ too much to compare" />;
  if (lines.length === 0) return <NoDiff title="They read the same" />;
  return (
    <CodeLines
      label="Changes"
      count={lines.length}
      gutterWidth={1}
      line={(index) => {
        const { sign, text } = lines[index] as DiffLine;
        return { gutter: sign === "@" ? "⋯" : sign, text, tone: TONES[sign] };
      }}
    />
  );
}
