import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { command, dedent, isAlive, ownRig, sharedRig, until } from "../support/executor-rig.js";
import { dag, task } from "../support/model-dags.js";
import { scratchFolder } from "../support/scratch-folder.js";

const rig = sharedRig();

// Each prints "pids", its own and a child's that has a group of its own, and then never yields.
const STUCK_PYTHON = `
  import os, signal, subprocess
  def step():
      signal.signal(signal.SIGTERM, signal.SIG_IGN)
      print("pids", os.getpid(), subprocess.Popen(["sleep", "600"], start_new_session=True).pid, ".")
      while True: signal.pause()`;
const STUCK_NODE = `
  import { spawn } from "node:child_process";
  export function step() {
    console.log("pids", process.pid, spawn("sleep", ["600"], { detached: true }).pid, ".");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }`;
const STUCK_SHELL = "trap '' TERM; set -m; sleep 600 & echo pids $$ $! $PPID .; wait";

const pidsOf = async (started) => (await started.printed(/pids (.*) \./))[0].split(" ");

it.each([
  ["a segfault", () => rig.py("import os\ndef step(): os.kill(os.getpid(), 11)"), /killed by SIGSEGV/],
  ["os._exit(0)", () => rig.py("import os\ndef step(): os._exit(0)"), /exited with code 0/],
  ["sys.exit(0)", () => rig.py("import sys\ndef step(): sys.exit(0)"), /called sys.exit\(0\)/],
  [
    "an exit when reused",
    () => rig.py("import os\ndef step(): os._exit(4)", { reuseProcess: true }),
    /code 4/,
  ],
  ["killing its own group", () => rig.py("import os\ndef step(): os.killpg(0, 9)"), /killed by SIGKILL/],
  ["process.exit(0)", () => rig.ts("export const step = () => process.exit(0);"), /exited with code 0/],
  ["a killed shell", () => command("kill -9 0"), /killed by SIGKILL/],
])("fails only the task, on %s", async (_, settings, message) => {
  expect(await rig.run(settings())).toMatchObject({ kind: "failed", error: expect.stringMatching(message) });
});

describe("a time-out", () => {
  const attempt = { timeoutSeconds: 0.3 };

  it("ends a busy loop", async () => {
    const loops = [rig.py("def step():\n  while True: pass"), rig.ts("export function step() { for (;;); }")];
    for (const { error } of await Promise.all(loops.map((loop) => rig.run(loop, { attempt })))) {
      expect(error).toBe("Timed out after 0.3 s");
    }
  });

  it("does not count the wait for arguments", async () => {
    const ask = () => new Promise((resolve) => setTimeout(resolve, 1100, { many: false, output: "true" }));
    const settings = command({ $: "output", task: "slow" });
    expect((await rig.run(settings, { attempt: { timeoutSeconds: 1 }, ask })).kind).toBe("success");
  });
});

it("lets a cancelled task tidy up", async () => {
  const python = `
    import time
    def step():
        try: print("began"); time.sleep(600)
        finally: print("tidied")`;
  const node = `export const step = (_, { signal }) => new Promise((done) => {
    signal.onabort = () => done(console.log("tidied")); setTimeout(done, 600_000); console.log("began"); });`;
  const shell = "trap 'echo tidied; exit' TERM; sleep 600 & echo began; wait";
  for (const started of [rig.py(python), rig.ts(node), command(shell)].map((settings) =>
    rig.start(settings),
  )) {
    await started.printed(/began/);
    started.cancel();
    expect(await started.ended).toMatchObject({ kind: "lost", log: expect.stringContaining("tidied") });
  }
});

it("cancels an attempt that is still waiting for its arguments", async () => {
  const started = rig.start(command({ $: "output", task: "never" }), { ask: () => new Promise(() => {}) });
  started.cancel();
  expect(await started.ended).toMatchObject({ kind: "lost", log: undefined });
});

describe("no orphan", () => {
  async function stuckTasks(own) {
    const started = [own.py(STUCK_PYTHON), own.ts(STUCK_NODE), command(STUCK_SHELL)].map((each) =>
      own.start(each),
    );
    const pids = (await Promise.all(started.map(pidsOf))).flat();
    return { outcomes: Promise.all(started.map(({ ended }) => ended)), worker: pids.pop(), pids };
  }

  it("after stop, even of tasks that ignore SIGTERM", async () => {
    const own = ownRig();
    const { outcomes, worker, pids } = await stuckTasks(own);
    await own.executor.stop();
    expect([worker, ...pids].filter(isAlive)).toEqual([]);
    expect((await outcomes).map(({ kind }) => kind)).toEqual(["lost", "lost", "lost"]);
  });

  it("by the time that a killed worker's attempts are lost, and a new worker carries on", async () => {
    const { outcomes, worker, pids } = await stuckTasks(rig);
    const earlier = rig.start(command("echo $PPID"));
    await earlier.ended;
    process.kill(Number(worker), "SIGKILL");
    expect((await outcomes).map(({ kind }) => kind)).toEqual(["lost", "lost", "lost"]);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await earlier.again().ended).toMatchObject({
      kind: "success",
      value: expect.not.stringMatching(`^${worker}$`),
    });
  });

  it.each(["the engine", "the engine and the worker"])(
    "or scratch file after kill -9 of %s",
    async (victims) => {
      const [folder, temporary] = [
        scratchFolder({ "a.py": dedent(STUCK_PYTHON), "a.ts": STUCK_NODE }),
        scratchFolder(),
      ];
      const tasks = [
        task("python", [], { callable: { runtime: "python", path: "a.step" } }),
        task("node", [], { callable: { runtime: "node", file: "a.ts", name: "step" } }),
        task("shell", [], command(STUCK_SHELL)),
      ];
      const script = new URL("../fixtures/bare-engine.mjs", import.meta.url).pathname;
      const engine = spawn(process.execPath, [script, folder, JSON.stringify(dag("stuck", tasks))], {
        env: { ...process.env, TMPDIR: temporary },
        stdio: ["ignore", "pipe", "inherit"],
      });
      onTestFinished(() => void engine.kill("SIGKILL"));
      const pids = String(await once(engine.stdout, "data")).match(/\d+/g);
      const worker = Number(pids.at(-1));
      if (victims.includes("worker")) process.kill(worker, "SIGSTOP");
      engine.kill("SIGKILL");
      if (victims.includes("worker")) process.kill(worker, "SIGKILL");
      await until(() => !pids.some(isAlive) && readdirSync(join(temporary)).length === 0);
      expect(pids).toHaveLength(7);
    },
  );
});
