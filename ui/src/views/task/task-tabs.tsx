import { Braces, Download } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { apiUrl, printExact } from "../../api/client";
import { useApi } from "../../api/queries";
import type { TaskArgument, TaskDetail } from "../../api/types";
import { CodeLines } from "../../components/code-lines";
import { isMapping, ValueText } from "../../components/properties";
import { StateBadge } from "../../components/state";
import { Empty, Loaded } from "../../components/status";
import { Table } from "../../components/table";
import { Duration, Time } from "../../components/time";
import { formatBytes, sentence } from "../../lib/format";
import { paths } from "../../lib/paths";
import { useUrlState } from "../../lib/url-state";
import type { InstanceParams } from "./use-log";

const OUTPUT = "/runs/{run_id}/tasks/{task_id}/{map_index}/output";
const LARGEST_SHOWN = 1_000_000;

function Nothing({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="card">
      <Empty icon={Braces} title={title}>
        {children}
      </Empty>
    </div>
  );
}

export function TriesTab({ task: { history, run_id, task_id, map_index } }: { task: TaskDetail }): ReactNode {
  if (history.length === 0) return <Nothing title="It has had no try" />;
  return (
    <Table
      label="Tries"
      items={history.toReversed()}
      keyOf={(each) => each.try}
      columns={[
        {
          header: "Log",
          className: "nowrap",
          width: 70,
          cell: (each) => (
            <Link className="link" href={paths.task(run_id, task_id, map_index, { try: each.try })}>
              Try {each.try}
            </Link>
          ),
        },
        { header: "State", width: 140, cell: ({ state }) => <StateBadge state={state} /> },
        {
          header: "Started",
          className: "wide-only",
          width: 170,
          cell: ({ started_at }) => <Time at={started_at} />,
        },
        {
          header: "Took",
          className: "number wide-only",
          width: 90,
          cell: ({ state, started_at, ended_at }) => (
            <Duration from={ended_at || state === "running" ? started_at : null} to={ended_at} />
          ),
        },
        { header: "Error", cell: ({ error }) => error && <ValueText value={error} /> },
      ]}
    />
  );
}

/** A function's own arguments come as one mapping. Where a note applies to part of it, it is kept whole. */
function asWritten(argument: TaskArgument): TaskArgument[] {
  if (argument.name !== "op_kwargs" || argument.note || !isMapping(argument.value)) return [argument];
  return Object.entries(argument.value).map(([name, value]) => ({ name: `args.${name}`, value }));
}

export function ArgumentsTab({ params }: { params: InstanceParams }): ReactNode {
  const rendered = useApi(
    "/runs/{run_id}/tasks/{task_id}/{map_index}/arguments",
    { params },
    { exact: true, every: 5000 },
  );
  return (
    <Loaded query={rendered}>
      {({ items }) =>
        items.flatMap(asWritten).length === 0 ? (
          <Nothing title="It takes no arguments" />
        ) : (
          <>
            <p className="muted">
              Rendered now from the run's version, row, conf and outputs. Variables and the environment are
              never filled in.
            </p>
            <Table
              label="Arguments"
              items={items.flatMap(asWritten)}
              keyOf={({ name }) => name}
              columns={[
                { header: "Name", className: "argument-name mono", cell: ({ name }) => name },
                {
                  header: "Value",
                  cell: ({ value, note }) => (
                    <>
                      <ValueText value={value} />
                      {note && <p className="muted small">{sentence(note)}</p>}
                    </>
                  ),
                },
              ]}
            />
          </>
        )
      }
    </Loaded>
  );
}

export function OutputTab({ params, task }: { params: InstanceParams; task: TaskDetail }): ReactNode {
  const [wanted, choose] = useUrlState("key", "return_value");
  const output = task.outputs.find(({ key }) => key === wanted) ?? task.outputs[0];
  if (!output) {
    const why =
      task.state === "success"
        ? "It returned nothing, or its result is not kept."
        : "A task's result is kept once it succeeds.";
    return <Nothing title="No output">{why}</Nothing>;
  }
  const { key, bytes } = output;
  return (
    <>
      <div className="row">
        {task.outputs.length > 1 ? (
          <select
            className="input"
            aria-label="Output"
            value={key}
            onChange={(event) => choose(event.target.value)}
          >
            {task.outputs.map((each) => (
              <option key={each.key} value={each.key}>
                {each.key}
              </option>
            ))}
          </select>
        ) : (
          <code>{key}</code>
        )}
        <span className="muted">{formatBytes(bytes)}</span>
        <a
          className="button push"
          href={apiUrl(OUTPUT, { params: { ...params }, query: { key } })}
          download={`${task.task_id}.json`}
        >
          <Download aria-hidden />
          Download
        </a>
      </div>
      {bytes > LARGEST_SHOWN ? (
        <Nothing title="Too large to show">
          An output over {formatBytes(LARGEST_SHOWN)} can be downloaded.
        </Nothing>
      ) : (
        <OutputValue params={params} name={key} />
      )}
    </>
  );
}

function OutputValue({ params, name }: { params: InstanceParams; name: string }): ReactNode {
  const output = useApi(OUTPUT, { params, query: { key: name } }, { exact: true, every: 10_000 });
  return (
    <Loaded query={output}>
      {(value) => {
        const lines = printExact(value, 2).split("\n");
        return <CodeLines label="Output" count={lines.length} line={(index) => ({ text: lines[index] })} />;
      }}
    </Loaded>
  );
}
