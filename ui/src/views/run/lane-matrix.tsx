import { RotateCcw } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useApiChange } from "../../api/queries";
import type { Lane, Matrix, StateCounts, TaskState } from "../../api/types";
import { Button } from "../../components/button";
import { CellLink } from "../../components/cell-link";
import { stop } from "../../components/grid-keys";
import { StateBar, StateMark } from "../../components/state";
import { VirtualGrid } from "../../components/virtual-grid";
import { formatCount, formatShortCount } from "../../lib/format";
import { paths } from "../../lib/paths";
import { STATE_LABELS, type State, stateOfLetter } from "../../lib/states";
import { setFilters, useUrlParams } from "../../lib/url-state";
import { statesIn } from "../graph/counts";
import { type LaneGroup, ownerOf, shortName } from "../graph/task-tree";
import { REPORT_RETRY } from "./run-actions";
import type { RunView } from "./run-view";

type Stage = Matrix["stages"][number];

/** More stages than this get narrow columns, with their names on end. */
const MOST_WIDE_STAGES = 10;
/** A stage's heading has room for two counts. Its bar tells the rest. */
const COUNTED: readonly TaskState[] = [
  "failed",
  "running",
  "up_for_retry",
  "up_for_reschedule",
  "success",
  "skipped",
];

interface MatrixProps {
  view: RunView;
  group: LaneGroup;
  matrix: Matrix;
  empty: ReactNode;
}

export function LaneMatrix({ view, group, matrix: { stages, items }, empty }: MatrixProps): ReactNode {
  const { run } = view;
  const countsOf = ({ id }: Stage): StateCounts =>
    (view.stages.get(id) ?? run.lane_groups.find((inner) => inner.id === id))?.counts ?? {};
  const longestKey = items.reduce((longest, { key }) => Math.max(longest, key.length), 10);
  // On a phone, the keys get what narrow stages leave over.
  const room = `max(36vw, 100vw - ${stages.length * 34 + 64}px)`;
  const keyWidth = `min(${Math.min(longestKey, 40) * 7.5 + 48}px, ${room})`;
  return (
    <VirtualGrid
      label={`Lanes of ${ownerOf(group.id)}`}
      className={`fill lane-matrix ${stages.length > MOST_WIDE_STAGES ? "narrow-stages" : ""}`}
      columns={`${keyWidth} repeat(${stages.length}, var(--stage)) var(--outcome)`}
      rowHeight={28}
      items={items}
      empty={empty}
      header={
        <>
          <th scope="col">{group.key ?? "Key"}</th>
          {stages.map((stage, at) => (
            <StageHead
              key={stage.id}
              stage={stage}
              name={ownerOf(shortName(stage.id, group.id))}
              counts={countsOf(stage)}
              column={at + 1}
            />
          ))}
          <th scope="col">
            <span className="wide-only">Outcome</span>
          </th>
        </>
      }
    >
      {(lane) => <LaneRow runId={run.run_id} groupId={group.id} stages={stages} lane={lane} />}
    </VirtualGrid>
  );
}

function StageHead(props: { stage: Stage; name: string; counts: StateCounts; column: number }): ReactNode {
  const { stage, name, counts, column } = props;
  const url = useUrlParams();
  const counted = statesIn(counts).filter((state) => COUNTED.includes(state));
  return (
    <th scope="col" className="stage-head" title={stage.id}>
      <span className="stage-name truncate">{name}</span>
      <StateBar counts={counts} />
      <span className="stage-counts">
        {counted.slice(0, 2).map((state) => {
          const pressed = url.get("stage") === stage.id && url.get("cell") === state;
          const label = `${formatCount(counts[state] ?? 0)} ${STATE_LABELS[state].toLowerCase()} at ${name}`;
          const toggle = (): void =>
            setFilters(pressed ? { stage: undefined, cell: undefined } : { stage: stage.id, cell: state });
          return (
            <button
              key={state}
              type="button"
              data-state={state}
              aria-pressed={pressed}
              aria-label={label}
              title={label}
              onClick={toggle}
              {...stop(column)}
            >
              {formatShortCount(counts[state] ?? 0)}
            </button>
          );
        })}
      </span>
    </th>
  );
}

function cellHref(runId: string, { id, kind }: Stage, { index, key }: Lane): string {
  if (kind === "task") return paths.task(runId, id, index);
  if (kind === "lanes") return paths.run(runId, { group: id, parent: index, in: key });
  return paths.run(runId, { tab: "tasks", task: id, lane: index, in: key });
}

/** The stage that best tells how a lane is doing: where it failed, or else how far it has got. */
function tellingStage({ cells }: Lane): number {
  const found = [/f/, /[rtw]/, /p/].map((letters) => cells.search(letters)).find((at) => at >= 0);
  return found ?? Math.max(0, cells.lastIndexOf("s"));
}

function laneState({ state, cells }: Lane): State {
  const current = cells.match(/r/) ?? cells.match(/[tw]/);
  return state === "pending" && current ? stateOfLetter(current[0]) : state;
}

interface RowProps {
  runId: string;
  groupId: string;
  stages: readonly Stage[];
  lane: Lane;
}

// A lane that has not changed is the same object from one reading to the next.
const LaneRow = memo(function LaneRow({ runId, groupId, stages, lane }: RowProps): ReactNode {
  return (
    <>
      <th scope="row">
        <StateMark state={laneState(lane)} />
        <CellLink
          className="truncate strong"
          title={lane.key}
          href={cellHref(runId, stages[tellingStage(lane)] as Stage, lane)}
          {...stop(0)}
        >
          {lane.key || '""'}
        </CellLink>
      </th>
      {stages.map((stage, at) => {
        const state = stateOfLetter(lane.cells[at]);
        const label = `${lane.key}, ${shortName(stage.id, groupId)}: ${STATE_LABELS[state].toLowerCase()}`;
        return (
          <td key={stage.id} className="stage-cell">
            <CellLink
              className="cell"
              data-state={state}
              href={cellHref(runId, stage, lane)}
              aria-label={label}
              title={label}
              {...stop(at + 1)}
            />
          </td>
        );
      })}
      <td className="lane-outcome">
        {lane.cells.includes("f") && (
          <RetryLane runId={runId} groupId={groupId} laneKey={lane.key} column={stages.length + 1} />
        )}
        <span className="truncate muted wide-only" title={lane.error}>
          {lane.error}
        </span>
      </td>
    </>
  );
});

function RetryLane(props: { runId: string; groupId: string; laneKey: string; column: number }): ReactNode {
  const { runId, groupId, laneKey, column } = props;
  const clear = useApiChange("/runs/{run_id}/clear");
  const states: TaskState[] = ["failed", "upstream_failed"];
  const body = { tasks: [ownerOf(groupId)], keys: [laneKey], states, downstream: true };
  return (
    <Button
      needs="operator"
      variant="quiet"
      size="small"
      icon={RotateCcw}
      aria-label={`Retry ${laneKey}`}
      busy={clear.isPending}
      // The row may be gone by the time of the answer, and with it any callback given to `mutate`.
      onClick={() =>
        clear
          .mutateAsync({ params: { run_id: runId }, body })
          .then(REPORT_RETRY.onSuccess, REPORT_RETRY.onError)
      }
      {...stop(column)}
    />
  );
}
