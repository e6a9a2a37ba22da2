import "@xyflow/react/base.css";
import { Background, type Edge, type EdgeProps, Panel, ReactFlow, useReactFlow } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Button } from "../../components/button";
import { useFolds } from "../../components/fold";
import { Empty } from "../../components/status";
import { formatCount } from "../../lib/format";
import { type BoxNode, GraphNode } from "./graph-node";
import type { GraphProps } from "./graph-view";
import { arrowPath, type Box, type Direction, type Drawing, layOut } from "./layout";
import { countsOf, visibleNodes } from "./task-tree";
import "./graph.css";

/** With more tasks, the groups start folded. */
const MOST_UNFOLDED = 60;
/** Laying out more would hold the page up for seconds. */
const MOST_DRAWN = 600;
/** A small graph opens large enough to read, even if part of it is then out of sight. */
const READABLE_ZOOM = 0.6;
const LEAST_ZOOM = 0.05;
const LARGEST_FIT = 1.1;
const MARGIN = 20;

type PathEdge = Edge<{ path: string }>;

function GraphEdge({ data }: EdgeProps<PathEdge>): ReactNode {
  return <path className="graph-edge" d={data?.path} />;
}

const NODE_TYPES = { box: GraphNode };
const EDGE_TYPES = { path: GraphEdge };

export default function GraphCanvas({ tree, stages, chosen, hrefOf }: GraphProps): ReactNode {
  const folds = useFolds(tree.byId.size <= MOST_UNFOLDED);
  const direction = matchMedia("(width < 720px)").matches ? "TB" : "LR";
  const shown = visibleNodes(tree.roots, folds.isOpen).length;
  const drawing = useMemo(
    () => (shown > MOST_DRAWN ? undefined : layOut(tree, folds.isOpen, direction)),
    [tree, folds, shown, direction],
  );
  const edges = useMemo((): PathEdge[] => {
    const boxes = new Map(drawing?.boxes.map((box) => [box.node, box]));
    return (drawing?.routes ?? []).map(({ from, to, via }, at) => {
      const [start, end] = [boxes.get(from), boxes.get(to)] as [Box, Box];
      const ariaLabel = `${from.id} comes before ${to.id}`;
      return {
        id: String(at),
        type: "path",
        source: from.id,
        target: to.id,
        ariaLabel,
        data: { path: arrowPath(start, via, end, direction) },
      };
    });
  }, [drawing, direction]);
  if (!drawing) {
    return (
      <div className="card">
        <Empty title="Too large to draw">
          This would be {formatCount(shown)} boxes, and a graph draws up to {MOST_DRAWN}. The list of tasks
          has no such limit.
        </Empty>
      </div>
    );
  }
  const nodes = drawing.boxes.map(({ node, x, y, width, height, isOpen }): BoxNode => {
    const counts = stages && countsOf(node, stages);
    const href = node.task ? hrefOf(node.task) : "";
    const data = { node, isOpen, counts, href, isChosen: node.id === chosen, toggle: folds.toggle };
    return {
      id: node.id,
      type: "box",
      position: { x, y },
      width,
      height,
      measured: { width, height },
      zIndex: isOpen ? -1 : 1,
      data,
    };
  });
  return (
    <div className="card fill graph">
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        minZoom={LEAST_ZOOM}
      >
        <Background gap={18} />
        <Viewpoint drawing={drawing} direction={direction} />
      </ReactFlow>
    </div>
  );
}

/** The zoom buttons. It also fits each new drawing, and brings a box that Tab reaches into sight. */
function Viewpoint({ drawing, direction }: { drawing: Drawing; direction: Direction }): ReactNode {
  const { zoomIn, zoomOut, fitView, getZoom, setViewport, viewportInitialized } = useReactFlow();
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const frame = panel.current?.closest(".graph");
    if (!frame || !viewportInitialized) return;
    const [width, height] = [frame.clientWidth - 2 * MARGIN, frame.clientHeight - 2 * MARGIN];
    const zoom = Math.max(
      drawing.boxes.length > MOST_UNFOLDED ? LEAST_ZOOM : READABLE_ZOOM,
      Math.min(LARGEST_FIT, width / drawing.width, height / drawing.height),
    );
    // What does not fit is shown from where it starts.
    const [x, y] = [(width - zoom * drawing.width) / 2, (height - zoom * drawing.height) / 2];
    const start = direction === "LR" ? { x: Math.max(0, x), y } : { x, y: Math.max(0, y) };
    void setViewport({ x: MARGIN + start.x, y: MARGIN + start.y, zoom });
  }, [drawing, direction, setViewport, viewportInitialized]);
  useEffect(() => {
    const frame = panel.current?.closest(".graph");
    const reveal = ({ target }: Event): void => {
      const focused = target as HTMLElement;
      const id = focused.closest<HTMLElement>(".react-flow__node")?.dataset.id;
      if (id && focused.matches(":focus-visible"))
        void fitView({ nodes: [{ id }], minZoom: getZoom(), maxZoom: getZoom() });
    };
    frame?.addEventListener("focusin", reveal);
    return () => frame?.removeEventListener("focusin", reveal);
  }, [fitView, getZoom]);
  return (
    <Panel ref={panel} position="bottom-left" className="row graph-zoom">
      <Button icon={Plus} aria-label="Zoom in" onClick={() => void zoomIn()} />
      <Button icon={Minus} aria-label="Zoom out" onClick={() => void zoomOut()} />
      <Button
        icon={Maximize}
        aria-label="Show it all"
        onClick={() => void fitView({ maxZoom: LARGEST_FIT })}
      />
    </Panel>
  );
}
