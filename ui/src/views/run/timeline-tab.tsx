import type { CSSProperties, ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { Timeline } from "../../api/types";
import { FoldButton, type Folds, useFolds } from "../../components/fold";
import { stop } from "../../components/grid-keys";
import { StateMark } from "../../components/state";
import { Empty, Loaded } from "../../components/status";
import { VirtualGrid } from "../../components/virtual-grid";
import { formatDuration, formatTime } from "../../lib/format";
import { useNow } from "../../lib/hooks";
import { STATE_LABELS } from "../../lib/states";
import type { RunView } from "./run-view";
import { type TimelineRow, tickStep, timelineRows } from "./timeline-rows";
import "./timeline.css";

const MOST_BARS = 500;
const MOST_TICKS = 8;

interface Scale {
  readonly start: number;
  readonly span: number;
  readonly step: number;
  readonly now: number;
}

const percent = (ms: number, { span }: Scale): string => `${(100 * ms) / span}%`;

export function TimelineTab(view: RunView): ReactNode {
  const timeline = useApi("/runs/{run_id}/timeline", {
    params: { run_id: view.run.run_id },
    query: { limit: MOST_BARS },
  });
  return (
    <Loaded query={timeline}>
      {(data) => <Gantt view={view} timeline={data} readAt={timeline.dataUpdatedAt} />}
    </Loaded>
  );
}

function Gantt({ view, timeline, readAt }: { view: RunView; timeline: Timeline; readAt: number }): ReactNode {
  const folds = useFolds(true);
  // By the server's clock, which the reader's may differ from.
  const now = Date.parse(timeline.now) + Math.max(0, useNow(view.run.ended_at ? null : 1000) - readAt);
  const rows = timelineRows(view, timeline, folds.isOpen);
  const bars = rows.flatMap((row) => row.bars);
  if (bars.length === 0) {
    return (
      <div className="card">
        <Empty title="No task has started">Each task gets a bar here when it starts.</Empty>
      </div>
    );
  }
  const start = bars.reduce((first, bar) => Math.min(first, bar.start), Infinity);
  const span = bars.reduce((last, bar) => Math.max(last, bar.end ?? now), start + 1) - start;
  const scale = { start, span, step: tickStep(span, MOST_TICKS), now };
  const ticks = Array.from(
    { length: Math.floor((0.96 * span) / scale.step) + 1 },
    (_, at) => at * scale.step,
  );
  return (
    <>
      <p className="muted">
        The latest try of each task, from {formatTime(start)} UTC.
        {timeline.tracks.some(({ truncated }) => truncated) &&
          ` Only the first ${MOST_BARS} lanes or items are drawn; the bar above them spans them all.`}
      </p>
      <VirtualGrid
        label="Timeline"
        className="fill gantt"
        rowHeight={26}
        items={rows}
        header={
          <>
            <th scope="col">Task</th>
            <th scope="col" className="gantt-track" aria-label="Time since the start">
              {ticks.map((tick) => (
                <span key={tick} className="gantt-tick" style={{ left: percent(tick, scale) }}>
                  {tick === 0 ? "0" : formatDuration(tick)}
                </span>
              ))}
            </th>
            <th scope="col" className="number">
              Took
            </th>
          </>
        }
      >
        {(row) => <GanttRow row={row} scale={scale} folds={folds} />}
      </VirtualGrid>
    </>
  );
}

function GanttRow({ row, scale, folds }: { row: TimelineRow; scale: Scale; folds: Folds }): ReactNode {
  const { label, depth, state, bars, href = "", foldId } = row;
  const took =
    Math.max(...bars.map(({ end }) => end ?? scale.now)) - Math.min(...bars.map(({ start }) => start));
  return (
    <>
      <th scope="row" title={label} style={{ paddingLeft: 14 + 15 * depth }}>
        <StateMark state={state} />
        {foldId === undefined ? (
          <Link className="truncate" href={href} {...stop(0)}>
            {label}
          </Link>
        ) : (
          <FoldButton open={folds.isOpen(foldId)} onClick={() => folds.toggle(foldId)} {...stop(0)}>
            {label}
          </FoldButton>
        )}
      </th>
      <td className="gantt-track" style={{ "--step": percent(scale.step, scale) } as CSSProperties}>
        {bars.map((bar, at) => {
          const length = (bar.end ?? scale.now) - bar.start;
          const title = `${bar.name}: ${STATE_LABELS[bar.state].toLowerCase()}, ${formatDuration(length)}`;
          const style = { left: percent(bar.start - scale.start, scale), width: percent(length, scale) };
          const look = { title, style, "data-state": bar.state };
          return foldId === undefined && bar.href ? (
            <Link
              key={bar.name}
              className="gantt-bar"
              href={bar.href}
              aria-label={title}
              {...look}
              {...stop(at + 1)}
            >
              {bar.name !== label && <span className="truncate">{bar.name}</span>}
            </Link>
          ) : (
            <span key={bar.name} className="gantt-bar gantt-span" {...look} />
          );
        })}
      </td>
      <td className="number muted">{bars.length > 0 && formatDuration(took)}</td>
    </>
  );
}
