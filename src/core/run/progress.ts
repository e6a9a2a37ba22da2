import type { FinalState } from "../../model/states.js";
import { emptyTally, type Tally } from "../trigger-rules.js";

/** The instances of one task that this engine has to see through. Those that had already ended are left out. */
export class StageProgress {
  /** It grows as lanes and items become known. */
  total = 0;
  running = 0;
  ended = 0;
  readonly tally: Tally = emptyTally();

  count(state: FinalState, instances = 1): void {
    this.tally[state] += instances;
    this.ended += instances;
  }
}
