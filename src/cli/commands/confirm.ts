import { systemClock } from "../../engine/clock.js";
import type { HeldChange } from "../../model/config-status.js";
import { withStore } from "../../project/open-store.js";
import { Control } from "../../service/control.js";
import { confirmationAudit, confirmChange, heldJson } from "../../service/live-config/confirm.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAsJson, printLines, someOf } from "../output/layout.js";
import { formatCount, plural, printable } from "../output/text.js";

const DAGS_NAMED = 5;

export default function confirm({ settings, options, args: [id] }: Invocation): Promise<ExitStatus> {
  return withStore(settings, async (store) => {
    if (id === undefined) {
      const held = (await store.notes.get("config"))?.held ?? [];
      if (options.json) await printAsJson(held.map(heldJson));
      else await printLines(held.length > 0 ? held.flatMap(describe).slice(1) : ["No change is held."]);
      return EXIT.fine;
    }
    const { change, isDeployed } = await confirmChange(
      { store, control: new Control(store, systemClock) },
      id,
    );
    await audit(store, confirmationAudit(change));
    const dags = `${plural(change.retires.length, "DAG")} of ${printable(change.fleet)}`;
    if (options.json)
      await printAsJson({ fleet_id: change.fleet, retired: change.retires.length, deployed: isDeployed });
    else
      await printLines([
        isDeployed ? `Retired ${dags}.` : `Confirmed. The next server to start will retire ${dags}.`,
      ]);
    return EXIT.fine;
  });
}

function describe({ id, fleet, file, dags, retires, adds, changes }: HeldChange): string[] {
  const listed = Object.entries({ retires, adds, changes }).filter(([, ids]) => ids.length > 0);
  return [
    "",
    `${printable(fleet)} in ${printable(file)} has ${plural(dags, "DAG")}. The held change`,
    ...listed.map(([verb, ids]) => `  ${verb} ${formatCount(ids.length)}: ${someOf(ids, DAGS_NAMED)}`),
    `To let it through: dagfleet confirm ${id}`,
  ];
}
