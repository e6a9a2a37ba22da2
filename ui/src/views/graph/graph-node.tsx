import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { StateCounts } from "../../api/types";
import { FoldButton } from "../../components/fold";
import { StateBar, StateMark } from "../../components/state";
import { plural } from "../../lib/format";
import { describeCounts, statesIn, totalOf } from "./counts";
import type { TreeNode } from "./task-tree";

export type BoxNode = Node<{
  node: TreeNode;
  isOpen: boolean;
  isChosen: boolean;
  href: string;
  counts?: StateCounts;
  toggle(id: string): void;
}>;

/** The second line of a box. */
function aboutOf({ task, taskIds }: TreeNode): string {
  if (!task) return plural(taskIds.length, "task");
  return task.trigger_rule === "all_success" ? (task.operator.split(".").at(-1) ?? "") : task.trigger_rule;
}

export function GraphNode({ data }: NodeProps<BoxNode>): ReactNode {
  const { node, isOpen, isChosen, href, counts, toggle } = data;
  const [state] = statesIn(counts ?? {});
  const repeats = node.lanes ? "for_each" : node.task?.mapped && "expand";
  const mark = counts && state && <StateMark state={state} label={describeCounts(counts)} />;
  const tag = repeats && (
    <span className="graph-repeats">
      <Layers aria-hidden />
      {repeats}
    </span>
  );
  const about =
    counts && totalOf(counts) > 1 ? (
      <StateBar counts={counts} />
    ) : (
      <span className="graph-about">
        {(node.task && tag) || <span className="truncate">{aboutOf(node)}</span>}
        {!node.task && tag}
      </span>
    );
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {node.task ? (
        <Link
          href={href}
          className="graph-box"
          title={node.id}
          aria-current={isChosen || undefined}
          data-state={state}
          data-repeats={Boolean(repeats) || undefined}
        >
          <span className="graph-name">
            {mark}
            <span className="truncate">{node.label}</span>
          </span>
          {about}
        </Link>
      ) : (
        <div className={isOpen ? "graph-group" : "graph-box"} data-repeats={Boolean(repeats) || undefined}>
          <span className="graph-name">
            <FoldButton open={isOpen} onClick={() => toggle(node.id)}>
              {node.label}
            </FoldButton>
            {isOpen ? tag : mark}
          </span>
          {!isOpen && about}
        </div>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
