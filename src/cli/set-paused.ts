import { relative } from "node:path";
import { systemClock } from "../engine/clock.js";
import { withStore } from "../project/open-store.js";
import { Catalog } from "../service/catalog.js";
import { Control } from "../service/control.js";
import type { Store } from "../store/store.js";
import { audit } from "./audit.js";
import type { Invocation } from "./command.js";
import {
  type Chosen,
  chooseDags,
  describeDags,
  type SelectionOptions,
  tellIfNoServer,
} from "./dag-selection.js";
import { EXIT, type ExitStatus } from "./exit.js";
import { printAsJson, printLines } from "./output/layout.js";

export function setPaused(invocation: Invocation<SelectionOptions>, paused: boolean): Promise<ExitStatus> {
  return withStore(invocation.settings, async (store) => {
    const chosen = await chooseDags(store, invocation);
    if (!chosen.serverIsUp) await deployNewcomers(store, chosen, invocation.settings.dagsFolder);
    const ids = chosen.dags.map(({ dag }) => dag.id);
    await new Control(store, systemClock).setPaused(ids, paused);
    await audit(store, {
      action: paused ? "pause" : "unpause",
      target: describeDags(chosen.dags),
      details: { dag_ids: ids },
    });
    if (invocation.options.json) await printAsJson(ids.map((dag_id) => ({ dag_id, paused })));
    else await printLines([`${paused ? "Paused" : "Unpaused"} ${describeDags(chosen.dags)}.`]);
    if (!paused) tellIfNoServer(chosen);
    return EXIT.fine;
  });
}

/** The rest of a fleet comes too. Otherwise it would arrive later as new rows, and follow the chosen few. */
async function deployNewcomers(store: Store, { dags, among }: Chosen, folder: string): Promise<void> {
  const familyOf = ({ dag }: Chosen["dags"][number]): string => dag.fleet?.template ?? dag.id;
  const families = new Set(dags.map(familyOf));
  const known = new Set((await store.dags.list()).map(({ dagId }) => dagId));
  const newcomers = among
    .filter((each) => families.has(familyOf(each)) && !known.has(each.dag.id))
    .map(({ dag, version, file }) => ({ dag, version, file: relative(folder, file) }));
  if (newcomers.length > 0) await new Catalog(store).deploy(newcomers, [], Date.now());
}
