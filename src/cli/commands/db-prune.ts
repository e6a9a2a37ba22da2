import { withHistory } from "../../project/open-store.js";
import { SERVER_SETTINGS } from "../../project/server-settings.js";
import { pruneRuns } from "../../service/prune.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAsJson, printLines } from "../output/layout.js";
import { plural } from "../output/text.js";

export default function prune({
  settings,
  options,
}: Invocation<{ readonly olderThan: string; readonly dryRun?: boolean }>): Promise<ExitStatus> {
  const { olderThan, dryRun = false } = options;
  const { retentionSeconds: seconds } = SERVER_SETTINGS.retention(olderThan, "--older-than");
  const before = Date.now() - seconds * 1000;
  return withHistory(settings, async (store) => {
    const runs = await pruneRuns(store, { before, dryRun });
    const time = new Date(before).toISOString();
    if (!dryRun)
      await audit(store, { action: "prune", target: plural(runs, "run"), details: { before: time } });
    if (options.json) await printAsJson({ runs, before: time, dry_run: dryRun });
    else
      await printLines([
        `${dryRun ? "Would delete" : "Deleted"} ${plural(runs, "run")} that ended before ${time}.`,
      ]);
    return EXIT.fine;
  });
}
