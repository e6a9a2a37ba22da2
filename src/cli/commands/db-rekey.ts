import { systemClock } from "../../engine/clock.js";
import { UserError } from "../../model/user-error.js";
import { withHistory } from "../../project/open-store.js";
import { Control } from "../../service/control.js";
import { givenOldKey, OLD_KEY_VARIABLE } from "../../store/given-key.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAsJson, printLines } from "../output/layout.js";
import { plural } from "../output/text.js";

export default async function rekey({ settings, options }: Invocation): Promise<ExitStatus> {
  if (!givenOldKey()) throw new UserError(`set ${OLD_KEY_VARIABLE} to the key that is being replaced`);
  return withHistory(settings, async (store) => {
    if (await new Control(store, systemClock).server())
      throw new UserError("stop the server first: it would go on with the old key");
    if (store.cipher.isUnchanged())
      throw new UserError(
        `the key is still the one in ${OLD_KEY_VARIABLE}: set DAGFLEET_SECRET_KEY to a new one, or move secret.key away`,
      );
    const counts = await store.transaction(async ({ connections, variables }) => ({
      connections: await connections.rekey(),
      variables: await variables.rekey(),
    }));
    await audit(store, { action: "rekey", target: "the secret key", details: counts });
    const done = `${plural(counts.connections, "connection")} and ${plural(counts.variables, "variable")}`;
    if (options.json) await printAsJson(counts);
    else await printLines([`Encrypted ${done} under the new key.`]);
    return EXIT.fine;
  });
}
