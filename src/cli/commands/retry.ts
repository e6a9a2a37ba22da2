import { FAILURES } from "../../engine/clearing.js";
import type { Invocation } from "../command.js";
import type { ExitStatus } from "../exit.js";
import { runAgain } from "../run-again.js";

export default function retry(invocation: Invocation): Promise<ExitStatus> {
  return runAgain(invocation, "retry", FAILURES, () =>
    process.stderr.write("Nothing failed, so nothing runs again.\n"),
  );
}
