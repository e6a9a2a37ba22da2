// A warm Node process that runs task functions, one at a time.
import { UserError } from "../../model/user-error.js";
import { readLines } from "../process/lines.js";
import type { Ending, Job, TaskInfo } from "../protocol.js";
import { Attribution, exitNow } from "./attribution.js";
import { takeTurn } from "./call.js";
import { Channel } from "./channel.js";
import { resultOfThrown } from "./failures.js";
import { Turn } from "./turn.js";
import { withinLimit } from "./values.js";

const channel = new Channel(JSON.parse(process.argv.splice(2)[0] ?? ""));
const attribution = new Attribution(channel);
const startFolder = process.cwd();
const tasks: TaskInfo[] = [];
const lines: string[] = [];
let isServing = false;

async function serve(): Promise<void> {
  isServing = true;
  channel.jobs.unref();
  for (let line = lines.shift(); line !== undefined; line = lines.shift()) {
    if (line.startsWith("t")) {
      const [slot, task]: [number, TaskInfo] = JSON.parse(line.slice(1));
      tasks[slot] = task;
    } else if (channel.takeTicket()) {
      const [slot, job]: [number, Job] = JSON.parse(line.slice(1));
      const turn = new Turn(channel, tasks[slot] as TaskInfo, job);
      finish(turn, await attribution.during(turn, settle));
    } else {
      channel.send({ type: "passed" });
    }
  }
  channel.jobs.ref();
  isServing = false;
}

function settle(turn: Turn): Promise<Ending> {
  return new Promise((resolve) => {
    turn.fail = (thrown) => resolve({ result: resultOfThrown(thrown), ms: 0 });
    takeTurn(turn).then(resolve, turn.fail);
  });
}

function finish(turn: Turn, { result, ms }: Ending): void {
  turn.end();
  attribution.current = undefined;
  const retire = attribution.leftChildren() || turn.retires || undefined;
  try {
    channel.sendJson(withinLimit(JSON.stringify({ type: "done", result, ms, retire }), turn.task));
  } catch (error) {
    channel.send({ type: "done", result: resultOfThrown(error), ms, retire });
  }
  if (retire) exitNow(0);
  if (process.cwd() !== startFolder) process.chdir(startFolder);
}

process.setSourceMapsEnabled(true);
Error.stackTraceLimit = 30;
process.on("beforeExit", () => {
  attribution.current?.fail(new UserError("The function waits for a promise that nothing is left to settle"));
});
channel.jobs.on("end", () => exitNow(0));
readLines(channel.jobs, (line) => {
  lines.push(line);
  if (!isServing) void serve();
});
channel.send({ type: "ready", pid: process.pid });
