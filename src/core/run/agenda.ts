import { Fifo } from "../fifo.js";
import type { Frame } from "./frame.js";
import type { LaneSet } from "./lane-set.js";
import type { RunNode } from "./node.js";

/**
 * The consequences of an event that are still to be drawn. Working them off a list keeps a long chain off
 * the stack, and the order keeps a lane from giving up its slot when its next task is about to be queued.
 */
export class Agenda {
  private readonly nodes = new Fifo<RunNode>();
  private readonly laneSets = new Fifo<LaneSet>();
  private readonly frames = new Fifo<Frame>();

  consider(node: RunNode): void {
    if (node.phase === "waiting") this.nodes.push(node);
  }

  fill(laneSet: LaneSet): void {
    this.laneSets.push(laneSet);
  }

  review(frame: Frame): void {
    this.frames.push(frame);
  }

  /** While `holdSlots` is true, no lane gets or gives up a slot. */
  work(holdSlots: () => boolean): void {
    for (;;) {
      if (this.nodes.size > 0) this.nodes.shift()?.consider();
      else if (holdSlots()) return;
      else if (this.laneSets.size > 0) this.laneSets.shift()?.fill();
      else if (this.frames.size > 0) this.frames.shift()?.review();
      else return;
    }
  }
}
