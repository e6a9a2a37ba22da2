import { FileX } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { DagDetail, Source } from "../../api/types";
import { CodeLines } from "../../components/code-lines";
import { Empty, Loaded, Notice } from "../../components/status";
import { paths } from "../../lib/paths";
import { useUrlParams } from "../../lib/url-state";
import { configLines, definitionText, type Resolved } from "./config-text";

const YAML_KEY = /^(\s*(?:- )*)([^\s#"'{[][^:]*:)(?=\s|$)(.*)$/;

/** A line of YAML, with its key or its comment set off. */
export function yamlLine(line: string): ReactNode {
  if (/^\s*#/.test(line)) return <span className="muted">{line}</span>;
  const [, indent, key, rest] = YAML_KEY.exec(line) ?? [];
  if (!key) return line;
  return (
    <>
      {indent}
      <span className="code-key">{key}</span>
      {rest}
    </>
  );
}

function WithSource({ dag, children }: { dag: DagDetail; children(source: Source): ReactNode }): ReactNode {
  // Each reading compiles the file again.
  const source = useApi(
    "/dags/{dag_id}/source",
    { params: { dag_id: dag.dag_id } },
    { exact: true, every: 5000 },
  );
  return <Loaded query={source}>{children}</Loaded>;
}

function NotDeployed({ source }: { source: Source }): ReactNode {
  return (
    !source.is_deployed && (
      <Notice tone="warn">
        This comes from the files as they are now, which do not give the version that runs.
      </Notice>
    )
  );
}

export function ConfigTab({ dag }: { dag: DagDetail }): ReactNode {
  return (
    <WithSource dag={dag}>
      {(source) =>
        source.resolved.length > 0 ? (
          <ResolvedConfig dagId={dag.dag_id} source={source} />
        ) : (
          <Definition dag={dag} />
        )
      }
    </WithSource>
  );
}

function ResolvedConfig({ dagId, source }: { dagId: string; source: Source }): ReactNode {
  const lines = useMemo(() => configLines(source.resolved), [source]);
  const originOf = ({ origin: { file, line }, from_row }: Resolved): ReactNode => (
    <>
      {from_row && <span className="wide-only">{`${from_row.origin.file}:${from_row.origin.line} · `}</span>}
      <Link href={paths.dag(dagId, { tab: "source", file, line })} title={`${file}:${line}`}>
        {file}:{line}
      </Link>
    </>
  );
  return (
    <>
      <NotDeployed source={source} />
      <p className="muted">
        Every value once the defaults and the row are merged in, with where it is written.
      </p>
      <CodeLines
        label="Resolved config"
        count={lines.length}
        line={(index) => {
          const { indent = 0, key, value, entry } = lines[index] ?? {};
          const text = (
            <span className="config-line" style={{ paddingLeft: `${2 * indent}ch` }}>
              <span className="code-key">{key}</span>
              <span>{value}</span>
            </span>
          );
          return { text, aside: entry && originOf(entry) };
        }}
      />
    </>
  );
}

/** For a DAG in TypeScript, or one whose file no longer gives it. */
function Definition({ dag: { dag_id, version } }: { dag: DagDetail }): ReactNode {
  const stored = useApi(
    "/dags/{dag_id}/versions/{version}",
    { params: { dag_id, version } },
    { every: "never" },
  );
  return (
    <Loaded query={stored}>
      {({ definition }) => {
        const lines = definitionText(definition).trimEnd().split("\n");
        return (
          <>
            <p className="muted">The version that runs, as it was compiled, with every default filled in.</p>
            <CodeLines
              label="Compiled definition"
              count={lines.length}
              line={(index) => ({ text: yamlLine(lines[index] ?? "") })}
            />
          </>
        );
      }}
    </Loaded>
  );
}

export function SourceTab({ dag }: { dag: DagDetail }): ReactNode {
  return <WithSource dag={dag}>{(source) => <Files dag={dag} source={source} />}</WithSource>;
}

function Files({ dag, source }: { dag: DagDetail; source: Source }): ReactNode {
  const url = useUrlParams();
  const shown = source.files.find(({ file }) => file === url.get("file")) ?? source.files[0];
  if (!shown) {
    return (
      <div className="card">
        <Empty icon={FileX} title={`${dag.file} cannot be read`}>
          Config still shows the version that was last deployed.
        </Empty>
      </div>
    );
  }
  const { file, kind, text, first_line, truncated } = shown;
  const lines = text.trimEnd().split(/\r?\n/);
  const chosen = (Number(url.get("line")) || (kind === "dag" && source.line) || 0) - first_line;
  const paint = /\.ya?ml$/i.test(file) ? yamlLine : String;
  return (
    <>
      <NotDeployed source={source} />
      {source.files.length > 1 && (
        <nav className="segments" aria-label="Files">
          {source.files.map((each) => (
            <Link
              key={each.file}
              href={paths.dag(dag.dag_id, { tab: "source", file: each.file })}
              aria-current={each === shown || undefined}
            >
              {each.file}
            </Link>
          ))}
        </nav>
      )}
      {truncated && <Notice>The file is very long, so only the part from this DAG on is shown.</Notice>}
      <CodeLines
        key={file}
        label={file}
        count={lines.length}
        gutterWidth={String(first_line + lines.length).length}
        reveal={chosen >= 0 ? chosen : undefined}
        line={(index) => ({
          gutter: first_line + index,
          text: paint(lines[index] ?? ""),
          tone: index === chosen ? "chosen" : undefined,
        })}
      />
    </>
  );
}
