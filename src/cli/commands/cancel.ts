import { systemClock } from "../../engine/clock.js";
import { UserError } from "../../model/user-error.js";
import { withHistory } from "../../project/open-store.js";
import { Control } from "../../service/control.js";
import type { Store } from "../../store/store.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { dagIdsWithHistory, type SelectionOptions } from "../dag-selection.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAsJson, printLines } from "../output/layout.js";
import { plural } from "../output/text.js";

export default function cancel(invocation: Invocation<SelectionOptions>): Promise<ExitStatus> {
  return withHistory(invocation.settings, async (store) => {
    const cancelled = await new Control(store, systemClock).cancel(await chosenRuns(store, invocation));
    const target = cancelled.length === 1 ? (cancelled[0] as string) : plural(cancelled.length, "run");
    if (cancelled.length > 0)
      await audit(store, { action: "cancel", target, details: { run_ids: cancelled } });
    if (invocation.options.json) await printAsJson(cancelled.map((run_id) => ({ run_id })));
    else await printLines([cancelled.length > 0 ? `Cancelled ${target}.` : "No such run is under way."]);
    return EXIT.fine;
  });
}

async function chosenRuns(store: Store, { args, options }: Invocation<SelectionOptions>): Promise<string[]> {
  const runIds: string[] = [];
  for (const name of args) if (await store.runs.find(name)) runIds.push(name);
  const names = args.filter((name) => !runIds.includes(name));
  if (runIds.length > 0 && names.length === 0) return runIds;
  const dagIds = await dagIdsWithHistory(store, names, options);
  if (!dagIds && !options.all)
    throw new UserError("name runs or DAGs, or give --tag, --fleet, --row or --all");
  const wanted = dagIds && new Set(dagIds);
  const open = (await store.history.openRuns()).filter(({ dagId }) => wanted?.has(dagId) ?? true);
  return [...new Set([...runIds, ...open.map(({ id }) => id)])];
}
