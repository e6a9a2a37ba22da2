import type { Invocation } from "../command.js";
import type { SelectionOptions } from "../dag-selection.js";
import type { ExitStatus } from "../exit.js";
import { setPaused } from "../set-paused.js";

export default function unpause(invocation: Invocation<SelectionOptions>): Promise<ExitStatus> {
  return setPaused(invocation, false);
}
