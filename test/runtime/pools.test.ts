import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { Brake } from "../../src/runtime/watcher.js";
import { isAlive, sharedRig, until } from "../support/executor-rig.js";
import { range } from "../support/model-dags.js";
import { scratchFolder } from "../support/scratch-folder.js";

const rig = sharedRig();

// Each call notes its number in a file. Then it returns it, or holds until the file says "go", or crashes.
const PYTHON = `
  import os, time
  def step(notes, n, act):
      with open(notes, "a") as file: file.write(f"{n} ")
      if act == "crash": os._exit(1)
      while act == "hold" and "go" not in open(notes).read(): time.sleep(0.005)
      return n`;
const NODE = `
  import { appendFileSync, readFileSync } from "node:fs";
  export function step({ notes, n, act }) {
    appendFileSync(notes, n + " ");
    if (act === "crash") process.exit(1);
    while (act === "hold" && !readFileSync(notes, "utf8").includes("go")) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
    return n;
  }`;

describe.each([
  ["Node", () => rig.ts(NODE)],
  ["forked Python", () => rig.py(PYTHON)],
  ["warm Python", () => rig.py(PYTHON, { reuseProcess: true })],
])("%s runners", (kind, settings) => {
  /** Starts calls of a function that has proved short, so that they queue on one runner. */
  async function afterProvingShort(name, acts) {
    const file = `${kind} ${name}.txt`;
    const notes = join(rig.folder, file);
    const first = rig.start(settings(), { attempt: { item: { notes: `${notes}.proof`, n: 0, act: "" } } });
    await first.ended;
    await Promise.all(range(8).map(() => first.again().ended));
    const calls = acts.map((act, n) => first.again({ mapIndex: n, item: { notes, n, act } }));
    const noted = () => (rig.read(file).match(/\d+/g) ?? []).map(Number).sort((a, b) => a - b);
    return { calls, noted, release: () => appendFileSync(notes, "go ") };
  }

  it("moves calls out from behind one that hangs or crashes, and runs each exactly once", async () => {
    const acts = range(40).map((n) => ({ 3: "hold", 11: "crash", 12: "crash" })[n] ?? "");
    const { calls, noted, release } = await afterProvingShort("moves", acts);
    await Promise.all(calls.filter((_, n) => n !== 3).map(({ ended }) => ended));
    release();
    const outcomes = await Promise.all(calls.map(({ ended }) => ended));
    expect(outcomes.map(({ value, kind }) => value ?? kind)).toEqual(
      acts.map((act, n) => (act === "crash" ? "failed" : n)),
    );
    expect(noted()).toEqual(range(40));
  });

  it("runs slow calls all at once, and cancels one without touching the rest", async () => {
    const count = kind === "Node" ? 6 : 32;
    const { calls, noted, release } = await afterProvingShort("holds", Array(count).fill("hold"));
    await until(() => noted().length === count);
    calls[0].cancel();
    expect((await calls[0].ended).kind).toBe("lost");
    release();
    const rest = await Promise.all(calls.slice(1).map(({ ended }) => ended));
    expect(rest.map(({ value }) => value)).toEqual(range(count).slice(1));
  });
});

it("lets idle runners go, and starts others when there is work again", async () => {
  const dagsFolder = scratchFolder({
    "pids.py": "import os\ndef step(): return [os.getpid(), os.getppid()]",
  });
  const runtime = new Runtime({ dagsFolder, python: "python3", limits: DEFAULT_LIMITS }, { idleMs: 50 });
  onTestFinished(() => runtime.stop());
  const task = { callable: { runtime: "python", path: "pids.step" }, use: "value", outputBytes: 100 };
  const call = () => runtime.call(task, {}, { brake: new Brake(), started() {}, write() {} }, true);
  const { value } = await call();
  await until(() => !value.some(isAlive));
  expect((await call()).value).toHaveLength(2);
});
