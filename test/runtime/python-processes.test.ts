import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { isAlive, ownRig, sharedRig, until } from "../support/executor-rig.js";
import { writeFiles } from "../support/scratch-folder.js";

const rig = sharedRig();

async function values(started, count) {
  const all = [(await started.ended).value];
  while (all.length < count) all.push((await started.again().ended).value);
  return all;
}

describe("a fresh fork", () => {
  const counter = "calls = []\ndef step():\n  calls.append(1)\n  return len(calls)";

  it("keeps no global from one task to the next, unless the process is reused", async () => {
    expect(await values(rig.start(rig.py(counter)), 3)).toEqual([1, 1, 1]);
    expect(await values(rig.start(rig.py(counter, { reuseProcess: true })), 3)).toEqual([1, 2, 3]);
  });

  it.each([undefined, true])("sees an edit of the same size at once (reuse: %s)", async (reuseProcess) => {
    const name = `edited_${reuseProcess}`;
    const version = (n) => ({ [`${name}.py`]: `import ${name}_helper as h\ndef step(): return h.N + ${n}` });
    rig.write({ ...version(1), [`${name}_helper.py`]: "N = 10" });
    const started = rig.start({ callable: { runtime: "python", path: `${name}.step` }, reuseProcess });
    expect(await values(started, 2)).toEqual([11, 11]);
    rig.write(version(2));
    expect((await started.again().ended).value).toBe(12);
    rig.write({ [`${name}_helper.py`]: "N = 20" });
    expect((await started.again().ended).value).toBe(22);
  });

  it("ends as a process does: threads, exit handlers and open files", async () => {
    const source = `
      import atexit, threading, time
      kept = open(__file__.replace(".py", ".txt"), "w")
      def step():
          atexit.register(print, "at exit")
          threading.Thread(target=lambda: (time.sleep(0.02), print("thread"))).start()
          kept.write("buffered")
          return __name__`;
    const { log, value } = await rig.run(rig.py(source));
    expect(log).toBe("thread\nat exit\n");
    expect(rig.read(`${value}.txt`)).toBe("buffered");
  });

  it.each([undefined, true])("kills what a task leaves running (reuse: %s)", async (reuseProcess) => {
    const source = "import subprocess\ndef step(): return subprocess.Popen(['sleep', '600']).pid";
    const { value } = await rig.run(rig.py(source, { reuseProcess }));
    await until(() => !isAlive(value));
    expect((await rig.run(rig.py("def step(): return 1", { reuseProcess }))).value).toBe(1);
  });

  it("keeps a reused process's late thread out of the next task's log", async () => {
    const source = `
      import threading, time
      def chatter():
          while True: print("late"); time.sleep(0.001)
      def step(ti):
          if ti.try_number == 2: threading.Thread(target=chatter, daemon=True).start()
          time.sleep(0.02)`;
    const started = rig.start(rig.py(source, { reuseProcess: true }));
    await started.ended;
    expect((await started.again({ tryNumber: 2 }).ended).log).toContain("late");
    expect((await started.again({ tryNumber: 3 }).ended).log).toBeUndefined();
  });
});

describe("a function given by file", () => {
  const inFile = (file) => ({ callable: { runtime: "python", file, name: "step" } });

  it("imports its neighbours, by name and relatively, and can be pickled", async () => {
    rig.write({
      "team/near.py": "N = 1",
      "team/jobs.py":
        "import near, pickle\nfrom . import near as n\ndef step(): return [near.N, n.N, pickle.loads(pickle.dumps(step)) is step]",
      "odd name/near.py": "N = 2",
      "odd name/my-jobs.py": "import near\ndef step(): return near.N",
    });
    expect((await rig.run(inFile("team/jobs.py"))).value).toEqual([1, 1, true]);
    expect(await values(rig.start(inFile("odd name/my-jobs.py")), 3)).toEqual([2, 2, 2]);
  });

  it("may share its name with a library that it imports", async () => {
    rig.write({ "statistics.py": "import statistics\ndef step(): return statistics.median([1, 2, 9])" });
    expect(await values(rig.start(inFile("statistics.py")), 2)).toEqual([2, 2]);
  });
});

describe("in a venv", () => {
  const venv = realpathSync(mkdtempSync(join(tmpdir(), "dagfleet-venv-")));
  const python = join(venv, "bin/python");
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const packages = execFileSync(python, [
    "-c",
    "import site; print(site.getsitepackages()[0], end='')",
  ]).toString();
  const library =
    "import os, random\nPID = os.getpid()\nMODE = os.environ.get('MODE')\nDICE = random.Random()\n";
  writeFiles(venv, { "linked/by_path.py": "" });
  writeFiles(packages, {
    "mine.pth": `${join(venv, "linked")}\nimport sys; sys.pth_ran = True`,
    "plain.py": library,
    "threaded.py": `${library}import threading, time\nthreading.Thread(target=time.sleep, args=[600], daemon=True).start()`,
  });
  afterAll(() => rmSync(venv, { recursive: true }));

  const own = sharedRig({ python });
  const twice = (settings) => values(own.start(settings), 2);
  const isPreloaded = (name) => own.py(`import os, ${name}\ndef step(): return ${name}.PID != os.getpid()`);
  const [plain, threaded] = [isPreloaded("plain"), isPreloaded("threaded")];
  const linked = own.py("import by_path, plain, sys\ndef step(): return sys.pth_ran and sys.prefix");
  const configured = own.py(
    "import os\nos.environ['MODE'] = 'set'\nimport plain\ndef step(): return plain.MODE",
  );
  const rolling = own.py("import plain\ndef step(): return getattr(plain, 'N', None) or plain.DICE.random()");

  it("has its packages and .pth files", async () => {
    expect(await twice(linked)).toEqual([venv, venv]);
  });

  it("preloads a library for the tasks that import it, and for no others", async () => {
    expect(await twice(plain)).toEqual([false, true]);
    expect((await own.run(own.py("import sys\ndef step(): return 'plain' in sys.modules"))).value).toBe(
      false,
    );
  });

  it("does not preload one that starts a thread, or that is imported after a change to the environment", async () => {
    expect(await twice(threaded)).toEqual([false, false]);
    expect(await twice(configured)).toEqual(["set", "set"]);
  });

  it("gives each fork its own random numbers, and notices an upgrade", async () => {
    const started = own.start(rolling);
    expect(new Set(await values(started, 4)).size).toBe(4);
    writeFiles(packages, { "plain.py": "N = 2", "plain-2.dist-info/METADATA": "" });
    expect((await started.again().ended).value).toBe(2);
  });
});

it("names the python setting when there is no interpreter", async () => {
  const own = ownRig({ python: "no-such-python" });
  const { error } = await own.run(own.py("def step(): pass"));
  expect(error).toMatch(/"no-such-python" was not found.*python setting/);
});
