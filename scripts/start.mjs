// `npm start`: serves the demo example, with runs under way.
import { once } from "node:events";
import { createServer } from "node:net";
import { styleText } from "node:util";
import { copyOfDemo, fillHistory, serve, startRuns } from "./demo.mjs";

const USUAL_PORT = 8420;
const DAYS = 20;
const RESTOCK_EVERY_MS = 180_000;

async function freePort() {
  const probe = createServer().listen(USUAL_PORT, "127.0.0.1");
  const isFree = await once(probe, "listening").then(
    () => true,
    () => false,
  );
  await once(probe.close(), "close");
  return isFree ? USUAL_PORT : 0;
}

const folder = copyOfDemo();
// The signal must not end this process before the server, whose folder it then removes.
const stopped = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
const server = await serve(folder, process.env.DAGFLEET_PORT ?? (await freePort()));
let isStopping = false;
stopped.then(() => {
  isStopping = true;
  server.stop();
});

console.log(`Serving a made-up chain of shops. Running its last ${DAYS} days...`);
try {
  await fillHistory(server, DAYS);
  await startRuns(server);
  // So that there is still something to watch after the first have ended.
  setInterval(() => server.call("/dags/restock/runs", {}).catch(() => {}), RESTOCK_EVERY_MS).unref();
  console.log(`
Sign in:  ${styleText("cyan", server.link)}

Its files are a copy of examples/demo. Edit or break one, and watch:
  ${folder}/dags

Ctrl-C stops the server and removes the copy. To keep one: npm link, then dagfleet init ../my-project --template demo`);
} catch (error) {
  if (!isStopping) throw error;
}
const { status, log } = await server.ended;
if (!isStopping && status !== 0) {
  console.error(log);
  process.exitCode = 1;
}
