import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { FoldButton, type Folds } from "../../components/fold";
import { stop } from "../../components/grid-keys";
import type { TreeNode } from "./task-tree";

/** The first cell of a grid's row: a group that folds, or a link to a task. */
export function TreeLabel({ node, folds, href }: { node: TreeNode; folds: Folds; href: string }): ReactNode {
  const repeats = node.lanes ? "It has lanes" : node.task?.mapped && "It is mapped";
  return (
    <th scope="row" title={node.id} style={{ paddingLeft: 14 + 15 * node.depth }}>
      {node.task ? (
        <Link href={href} className="truncate" {...stop(0)}>
          {node.label}
        </Link>
      ) : (
        <FoldButton open={folds.isOpen(node.id)} onClick={() => folds.toggle(node.id)} {...stop(0)}>
          {node.label}
        </FoldButton>
      )}
      {repeats && <Layers className="muted" role="img" aria-label={repeats} />}
    </th>
  );
}
