import type { RunState } from "../../model/states.js";
import { withHistory } from "../../project/open-store.js";
import { choiceArgument, countArgument } from "../arguments.js";
import type { Invocation } from "../command.js";
import { dagIdsWithHistory, type SelectionOptions } from "../dag-selection.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { inColumns, printAsJson, printLines } from "../output/layout.js";
import { runFields } from "../output/run-json.js";
import { formatDuration } from "../output/text.js";

const STATES: readonly RunState[] = ["queued", "running", "success", "failed"];

interface Options extends SelectionOptions {
  readonly state?: readonly string[];
  readonly limit: string;
}

export default function runs({ settings, options, args }: Invocation<Options>): Promise<ExitStatus> {
  const states = options.state?.map((state) => choiceArgument(state, "--state", STATES));
  const limit = countArgument(options.limit, "--limit");
  return withHistory(settings, async (store) => {
    const dagIds = await dagIdsWithHistory(store, args, options);
    const found = limit === 0 ? [] : await store.history.runs({ dagIds, states }, limit);
    if (options.json) await printAsJson(found.map(runFields));
    else {
      const rows = found.map(({ id, dagId, type, state, logicalDate, startedAt, endedAt }) => {
        const took = startedAt === null ? "" : formatDuration((endedAt ?? Date.now()) - startedAt);
        return [id, dagId, state, new Date(logicalDate).toISOString().replace(/\.\d+/, ""), type, took];
      });
      await printLines(inColumns([["RUN", "DAG", "STATE", "LOGICAL DATE", "TYPE", "TOOK"], ...rows]));
    }
    return EXIT.fine;
  });
}
