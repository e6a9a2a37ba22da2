// A thread that, when asked, says where the main thread is, even if that is stuck in a loop.
import { Session } from "node:inspector";
import { Socket } from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import { type Assignment, PIPES } from "../messages.js";
import { Places } from "./places.js";

const { bundle, assignment }: { bundle: string; assignment: Assignment } = workerData;
const compiler = new Socket({ fd: PIPES.sampler });

compiler.once("data", () => {
  const places = new Places(bundle, assignment);
  const session = new Session();
  const scripts = new Set<string>();
  session.connectToMainThread();
  session.on("Debugger.scriptParsed", ({ params }) => {
    if (params.url === places.url) scripts.add(params.scriptId);
  });
  session.on("Debugger.paused", ({ params }) => {
    const [innermost = null] = params.callFrames.flatMap(({ location }) => {
      const { scriptId, lineNumber, columnNumber = 0 } = location;
      return scripts.has(scriptId) ? (places.of(lineNumber + 1, columnNumber + 1) ?? []) : [];
    });
    compiler.write(`${JSON.stringify(innermost)}\n`);
  });
  session.post("Debugger.enable");
  session.post("Debugger.pause");
});
parentPort?.postMessage("ready");
