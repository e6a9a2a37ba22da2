import { type KeyboardEvent, type ReactNode, useMemo } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { DagDetail, GridRun } from "../../api/types";
import { followKey, stop } from "../../components/grid-keys";
import { Empty, Loaded } from "../../components/status";
import { VirtualGrid } from "../../components/virtual-grid";
import { formatDuration, formatTime, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import type { State } from "../../lib/states";
import { useUrlState } from "../../lib/url-state";
import { stagesById } from "../graph/task-tree";
import { tickStep } from "../run/timeline-rows";
import { describeRun, median, runDuration, taskDuration } from "./durations";
import "./durations.css";

const RUNS = 100;

interface Reading {
  readonly run: GridRun;
  readonly state: State;
  readonly ms: number | null;
}

/** A task's durations, oldest first. That of the whole run has no id. */
interface Series {
  readonly id: string;
  readonly name: string;
  readonly readings: readonly Reading[];
}

const slowest = ({ readings }: Series): number => Math.max(...readings.map(({ ms }) => ms ?? 0));
const typical = ({ readings }: Series): number | null => median(readings.map(({ ms }) => ms));
const shown = (ms: number | null | undefined): string => (typeof ms === "number" ? formatDuration(ms) : "–");

export function DurationsTab({ dag }: { dag: DagDetail }): ReactNode {
  const page = useApi(
    "/dags/{dag_id}/grid",
    { params: { dag_id: dag.dag_id }, query: { limit: RUNS } },
    { every: 5000 },
  );
  return <Loaded query={page}>{({ items }) => <Durations dag={dag} newestFirst={items} />}</Loaded>;
}

function Durations({ dag, newestFirst }: { dag: DagDetail; newestFirst: GridRun[] }): ReactNode {
  const [wanted, choose] = useUrlState("task");
  const all = useMemo((): [Series, ...Series[]] => {
    const runs = newestFirst.filter((run) => runDuration(run) !== null).reverse();
    const stages = runs.map((run) => stagesById(run.stages));
    const ofTask = (id: string): Reading[] =>
      runs.map((run, at) => ({
        run,
        state: stages[at]?.get(id)?.state ?? "none",
        ms: taskDuration(stages[at]?.get(id)),
      }));
    return [
      {
        id: "",
        name: "The whole run",
        readings: runs.map((run) => ({ run, state: run.state, ms: runDuration(run) })),
      },
      ...dag.graph.tasks.map(({ id }) => ({ id, name: id, readings: ofTask(id) })),
    ];
  }, [dag.graph, newestFirst]);
  const chosen = all.find(({ id }) => id === wanted) ?? all[0];
  if (chosen.readings.length === 0) {
    return (
      <div className="card">
        <Empty title="No run has ended yet">
          Once runs end, this shows how long they and their tasks take over time.
        </Empty>
      </div>
    );
  }
  return (
    <>
      <Chart series={chosen} />
      <VirtualGrid
        label="Durations by task"
        className="fill duration-list"
        items={all}
        header={
          <>
            <th scope="col">Task</th>
            <th scope="col" className="wide-only">
              Over time
            </th>
            <th scope="col" className="number">
              Latest
            </th>
            <th scope="col" className="number">
              Median
            </th>
            <th scope="col" className="number">
              Slowest
            </th>
          </>
        }
      >
        {(series) => (
          <>
            <th scope="row">
              <button
                type="button"
                className="fold"
                aria-pressed={series === chosen}
                onClick={() => choose(series.id)}
                {...stop(0)}
              >
                <span className="truncate">{series.name}</span>
              </button>
            </th>
            <td className="wide-only">
              <Sparkline series={series} />
            </td>
            <td className="number">{shown(series.readings.at(-1)?.ms)}</td>
            <td className="number">{shown(typical(series))}</td>
            <td className="number">{shown(typical(series) === null ? null : slowest(series))}</td>
          </>
        )}
      </VirtualGrid>
    </>
  );
}

function Sparkline({ series }: { series: Series }): ReactNode {
  const top = slowest(series) || 1;
  const points = series.readings.flatMap(({ ms }, at) =>
    ms === null ? [] : `${at},${19 - (18 * ms) / top}`,
  );
  return (
    <svg
      className="sparkline"
      viewBox={`0 0 ${Math.max(1, series.readings.length - 1)} 20`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <polyline points={points.join(" ")} />
    </svg>
  );
}

function Chart({ series }: { series: Series }): ReactNode {
  const { id, name, readings } = series;
  const step = tickStep(slowest(series), 4);
  const steps = Math.max(1, Math.ceil(slowest(series) / step));
  const share = (ms: number): string => `${(100 * ms) / (steps * step)}%`;
  const ticks = Array.from({ length: steps + 1 }, (_, at) => at * step);
  const ends = [readings[0], readings.at(-1)].map(
    (reading) => reading && formatTime(reading.run.logical_date).slice(0, 16),
  );
  const move = (event: KeyboardEvent<HTMLElement>): void => void followKey(event, 1);
  return (
    <section className="card panel">
      <div className="row">
        <h2>{name}</h2>
        <span className="muted">
          The last {plural(readings.length, "run")}
          {id && ", for one instance on average"}. Failures are striped.
        </span>
      </div>
      <div className="chart" role="toolbar" aria-label={`${name}, by run`} data-row={0} onKeyDown={move}>
        {ticks.map((tick) => (
          <span key={tick} className="chart-tick" style={{ bottom: share(tick) }}>
            <span>{tick === 0 ? "0" : formatDuration(tick)}</span>
          </span>
        ))}
        {readings.map(({ run, state, ms }, at) => {
          const label = describeRun(run, ms, state);
          return (
            <Link
              key={run.run_id}
              href={paths.run(run.run_id, { tab: "timeline" })}
              aria-label={label}
              title={label}
              {...stop(at)}
              tabIndex={at === readings.length - 1 ? 0 : -1}
            >
              {ms !== null && (
                <span className="duration-bar" data-state={state} style={{ height: share(ms) }} />
              )}
            </Link>
          );
        })}
      </div>
      <div className="row muted small chart-dates">
        <span>{ends[0]}</span>
        <span className="push">{ends[1]}</span>
      </div>
    </section>
  );
}
