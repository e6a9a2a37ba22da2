import type { Timeline } from "../../api/types";
import { paths } from "../../lib/paths";
import { type State, stateOfLetter } from "../../lib/states";
import { statesIn } from "../graph/counts";
import { countsOf, hasInstances, shortName, type TreeNode } from "../graph/task-tree";
import { instanceLabel, type RunView, stageHref } from "./run-view";
import { spanOf } from "./stage-list";

export interface Bar {
  readonly name: string;
  readonly state: State;
  /** In milliseconds since 1970. The end is null while it lasts. */
  readonly start: number;
  readonly end: number | null;
  readonly href?: string;
}

export interface TimelineRow {
  readonly label: string;
  readonly depth: number;
  readonly state: State;
  readonly bars: readonly Bar[];
  readonly href?: string;
  /** Set on a row that stands for those after it, which it can fold away. */
  readonly foldId?: string;
}

/** A row for each task, and under a mapped one for each item. A lane is one row, with its stages end to end. */
export function timelineRows(
  view: RunView,
  timeline: Timeline,
  isOpen: (id: string) => boolean,
): TimelineRow[] {
  const { run, stages, tree } = view;
  const origin = Date.parse(timeline.origin);
  const tracks = new Map(timeline.tracks.map(({ task_id, bars }) => [task_id, bars]));

  const instanceRows = (tasks: readonly TreeNode[], depth: number): TimelineRow[] => {
    const lanes = new Map<number, { label: string; bars: Bar[] }>();
    for (const { id, task } of tasks) {
      for (const [index, key, letter, start, end] of tracks.get(id) ?? []) {
        const lane = lanes.get(index) ?? { label: instanceLabel(key, index) ?? id, bars: [] };
        lanes.set(index, lane);
        lane.bars.push({
          name: shortName(id, task?.lane_group),
          state: stateOfLetter(letter),
          start: origin + start,
          end: end === null ? (letter === "r" ? null : origin + start) : origin + end,
          href: paths.task(run.run_id, id, index),
        });
      }
    }
    return [...lanes.values()].map(({ label, bars }) => {
      const { state, href } = (bars.find((bar) => bar.state === "failed") ?? bars.at(-1)) as Bar;
      return { label, depth, state, bars, href };
    });
  };

  const inside = (node: TreeNode, depth: number): TimelineRow[] => {
    if (node.task) return instanceRows([node], depth);
    if (!node.lanes) return node.children.flatMap((child) => rowsOf(child, depth));
    const isStage = ({ task, lanes }: TreeNode): boolean => task !== undefined && !task.mapped && !lanes;
    const members = laneMembers(node);
    // A lane with items or lanes of its own does not fit on one row.
    return members.every(isStage)
      ? instanceRows(members, depth)
      : members.flatMap((member) => rowsOf(member, depth));
  };

  const rowsOf = (node: TreeNode, depth: number): TimelineRow[] => {
    const { id, label, task } = node;
    const state: State = statesIn(countsOf(node, stages))[0] ?? "none";
    const { from, to } = spanOf(node, stages);
    const href = task && stageHref(run.run_id, task);
    const end = to ?? run.ended_at;
    const bars = from
      ? [{ name: label, state, start: Date.parse(from), end: end ? Date.parse(end) : null, href }]
      : [];
    if (task && !hasInstances(task)) return [{ label, depth, state, bars, href }];
    return [{ label, depth, state, bars, foldId: id }, ...(isOpen(id) ? inside(node, depth + 1) : [])];
  };

  return tree.roots.flatMap((node) => rowsOf(node, 0));
}

/** The tasks and lane groups that make up each lane, through any plain groups between. */
function laneMembers({ children }: TreeNode): TreeNode[] {
  return children.flatMap((child) => (child.task || child.lanes ? [child] : laneMembers(child)));
}

const STEPS_S = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800,
  3600, 7200, 21_600, 43_200,
];
const DAY_MS = 86_400_000;

/** A round number of milliseconds that cuts a span into at most so many parts. */
export function tickStep(spanMs: number, most: number): number {
  const least = spanMs / most;
  return (
    STEPS_S.map((seconds) => seconds * 1000).find((step) => step >= least) ??
    Math.ceil(least / DAY_MS) * DAY_MS
  );
}
