import { isatty } from "node:tty";
import { withStore } from "../../project/open-store.js";
import { serverSettings } from "../../project/server-settings.js";
import { takeAdminToken } from "../../server/access/admin-token.js";
import { serverLog } from "../../server/log.js";
import { Server } from "../../server/server.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";

/** The longest that a timer can wait. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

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
    const server = await Server.start({ settings, address, store, log, adminToken: admin.token });
    const { first, urgent } = stopSignals();
    // A token that someone chose is a lasting secret, and what is printed here may be kept.
    const link = `${server.url}/?token=${admin.isGenerated ? admin.token : "$DAGFLEET_TOKEN"}`;
    const json = JSON.stringify({ url: server.url, sign_in: admin.isGenerated ? link : undefined });
    process.stdout.write(options.json ? `${json}\n` : `\ndagfleet is up. Sign in at\n\n  ${link}\n\n`);

    const signal = await first;
    if (signal === "SIGTERM") {
      log.info({ drain_timeout: address.drainSeconds }, "Waiting for the running tasks to end.");
      const timeUp = new Promise((resolve) => {
        setTimeout(resolve, Math.min(address.drainSeconds * 1000, LONGEST_WAIT_MS)).unref();
      });
      await Promise.race([server.drain(), urgent, timeUp]);
    }
    await server.stop();
    log.info({ signal }, "Stopped.");
    return EXIT.fine;
  });
}

/** `urgent` comes with the second signal. A third is left to the system, which ends the process. */
function stopSignals(): { first: Promise<NodeJS.Signals>; urgent: Promise<unknown> } {
  const signals: NodeJS.Signals[] = ["SIGINT", "SIGTERM"];
  // Node undoes `nohup`, and a server with no terminal has no reason to end with one.
  if ([0, 1, 2].some(isatty)) signals.push("SIGHUP");
  else process.on("SIGHUP", () => {});
  const next = (then?: () => void): Promise<NodeJS.Signals> =>
    new Promise((resolve) => {
      const hear = (signal: NodeJS.Signals): void => {
        then?.();
        for (const each of signals) process.off(each, hear);
        resolve(signal);
      };
      for (const each of signals) process.on(each, hear);
    });
  let first!: Promise<NodeJS.Signals>;
  const urgent = new Promise((resolve) => {
    first = next(() => resolve(next()));
  });
  return { first, urgent };
}
