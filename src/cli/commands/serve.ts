import { withStore } from "../../project/open-store.js";
import { serverSettings } from "../../project/server-settings.js";
import { takeAdminToken } from "../../server/access/admin-token.js";
import { serverLog } from "../../server/log.js";
import { Server } from "../../server/server.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { untilStopped } from "../until-stopped.js";

export default async function serve({
  settings,
  options,
}: Invocation<{ readonly port?: string; readonly host?: string }>): Promise<ExitStatus> {
  const address = serverSettings(settings.server, options, settings.env);
  const admin = takeAdminToken(process.env);
  // The URL is a secret too, which a task could otherwise print to any viewer.
  delete process.env.DAGFLEET_WEBHOOK;
  const log = serverLog(process.stderr);
  return withStore(settings, async (store) => {
    const server = await Server.start({ settings, address, store, log, admin });
    const stopped = untilStopped(server, address.drainSeconds, log);
    // A token that someone chose is a lasting secret, and what is printed here may be kept.
    const link = `${server.url}/?token=${admin.isGenerated ? admin.token : "$DAGFLEET_TOKEN"}`;
    const json = JSON.stringify({ url: server.url, sign_in: admin.isGenerated ? link : undefined });
    process.stdout.write(options.json ? `${json}\n` : `\ndagfleet is up. Sign in at\n\n  ${link}\n\n`);
    await stopped;
    return EXIT.fine;
  });
}
