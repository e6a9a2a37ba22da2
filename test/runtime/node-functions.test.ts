import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { isAlive, outputsOf, sharedRig, until } from "../support/executor-rig.js";
import { lanes } from "../support/model-dags.js";

const rig = sharedRig();
const inFile = (file, name = "step") => ({ callable: { runtime: "node", file, name } });

it("gives a function its positional arguments, its named ones and the context", async () => {
  const source = `
    const dataOf = (all) => Object.fromEntries(Object.entries(all).filter(([, each]) => typeof each !== "function"));
    export async function step(first: number, { big }: { big: bigint }, { pull, push, variables, ...context }) {
      await variables.set("seen", "yes");
      push("extra", new Date(0));
      return [first, big + 1n, await pull("many"), await pull("none"), await variables.get("seen"), dataOf(context)];
    }`;
  const args = { op_args: [1], op_kwargs: { big: { $: "int", v: "9007199254740993" } } };
  const started = rig.start(rig.ts(source, { args, inLanes: "each" }), {
    others: [lanes("each", [], [], { as: "city" })],
    dag: { params: [{ name: "a", default: 1 }], fleet: { template: "t", key: "NO", as: "row", row: "NO" } },
    run: { conf: { b: 2 } },
    attempt: { mapIndex: 3, key: "Oslo", rows: { city: { name: "Oslo" } } },
    ask: outputsOf({ many: [1, 2] }),
  });
  const { value, outputs } = await started.ended;
  expect(value.slice(0, 5)).toEqual([1, { $: "int", v: "9007199254740994" }, [1, 2], null, "yes"]);
  expect(value[5]).toMatchObject({
    ...{ dagId: "shop", taskId: "step", mapIndex: 3, key: "Oslo", tryNumber: 1, ds: "2026-03-15" },
    ...{ row: { name: "Oslo" }, rows: { row: "NO" }, params: { a: 1, b: 2 }, conf: { b: 2 } },
    idempotencyKey: `${started.runId}:step:3`,
    dataIntervalEnd: { v: "2026-03-16T00:00:00.000+00:00" },
  });
  expect(outputs.extra.$).toBe("datetime");
});

it.each([
  ['SkipTask("why")', { kind: "skipped", reason: "why" }],
  ["SkipLane()", { kind: "skipped", wholeLane: true }],
  ['FailTask("why")', { kind: "failed", final: true }],
  ["SlowDown(3)", { kind: "postponed", why: "slow_down", seconds: 3 }],
])("obeys %s, in a project with no node_modules", async (signal, outcome) => {
  const source = `import * as fleet from "dagfleet"; export function step() { throw new fleet.${signal}; }`;
  expect(await rig.run(rig.ts(source))).toMatchObject(outcome);
});

describe("loading", () => {
  it("keeps a module loaded until it, or a file that it imports, is edited", async () => {
    const main = (n) => ({
      "warm.ts": `import { N } from "./lib/n.js"; let calls = 0; export const step = () => [N + ${n}, ++calls];`,
    });
    rig.write({ ...main(1), "lib/n.ts": "export const N = 10;" });
    const started = rig.start(inFile("warm.ts"));
    expect((await started.ended).value).toEqual([11, 1]);
    expect((await started.again().ended).value[0]).toBe(11);
    rig.write(main(2));
    expect((await started.again().ended).value).toEqual([12, 1]);
    rig.write({ "lib/n.ts": "export const N = 20;" });
    expect((await started.again().ended).value).toEqual([22, 1]);
  });

  it("tells each file where it is, and finds packages from there", async () => {
    rig.write({
      "app/node_modules/dual/package.json": JSON.stringify({
        exports: { import: "./m.mjs", require: "./c.cjs" },
      }),
      "app/node_modules/dual/m.mjs": "export default 'imported';",
      "app/node_modules/dual/c.cjs": "module.exports = 'required';",
      "app/sub/old.cjs":
        "#!/usr/bin/env node\nmodule.exports = [__dirname, require('dual'), typeof require('node:fs').open];",
      "app/main.mts": `import dual from "dual"; import old from "./sub/old.cjs"; await 0;
        export const step = () => [import.meta.url, dual, ...old];`,
    });
    expect((await rig.run(inFile("app/main.mts"))).value).toEqual([
      ...[pathToFileURL(join(rig.folder, "app/main.mts")).href, "imported"],
      ...[join(rig.folder, "app/sub"), "required", "function"],
    ]);
  });

  it("runs CommonJS, sloppy or not", async () => {
    rig.write({
      "old.js": "exports.step = () => { sloppy = __filename; return sloppy; };",
      "whole.cjs": "module.exports = () => 1;",
    });
    expect((await rig.run(inFile("old.js"))).value).toBe(join(rig.folder, "old.js"));
    expect((await rig.run(inFile("whole.cjs", "default"))).value).toBe(1);
  });

  it("imports a module again after its import has failed", async () => {
    const source = `import { readFileSync } from "node:fs";
      const text = readFileSync(new URL("needed.txt", import.meta.url), "utf8"); export const step = () => text;`;
    const started = rig.start(rig.ts(source));
    expect((await started.ended).error).toMatch(/ENOENT/);
    rig.write({ "needed.txt": "here" });
    expect((await started.again().ended).value).toBe("here");
  });
});

it("logs in order, and a stack of only the user's lines", async () => {
  const source = `
    import { execSync } from "node:child_process";
    interface Erased {}
    export function step() {
      console.log("one");
      execSync("echo two > /dev/stdout", { stdio: "inherit" });
      console.error("three");
      throw new TypeError("four", { cause: new Error("five") });
    }`;
  const { log, error } = await rig.run(rig.ts(source));
  expect(log).toMatch(/^one\ntwo\nthree\nTypeError: four\n +at step \(.*steps_\d+\.ts:7:\d+\)/);
  expect(log).not.toMatch(/node-runner|node:internal/);
  expect(error).toMatch(/^TypeError: four \(five\) \(steps_\d+\.ts:7\)$/);
});

it.each([
  ["() => () => 1", /not data: a function/],
  ["() => new Promise(() => {})", /nothing is left to settle/],
  ["() => new Promise(() => setTimeout(() => { throw new Error('in a timer'); }))", /in a timer/],
  ["() => { throw 'just text'; }", /^just text$/],
])("fails %s", async (source, message) => {
  expect((await rig.run(rig.ts(`export const step = ${source};`))).error).toMatch(message);
});

describe("what a task leaves behind", () => {
  it.each([
    ["output", "console.log('late')", "late"],
    ["an error", "throw new Error('late')", "After the task had ended: Error: late"],
    ["a rejection", "Promise.reject(new Error('late'))", "After the task had ended: Error: late"],
    ["an exit", "process.exit(3)", "process.exit(3) was called"],
  ])("is not the next task's: %s", async (_, leftover, logged) => {
    const source = `
      let isNextRunning = false, onLeftover;
      export function step(_, { tryNumber }) {
        if (tryNumber === 1) {
          const timer = setInterval(() => { if (!isNextRunning) return; clearInterval(timer); onLeftover(); ${leftover} }, 1);
          return;
        }
        isNextRunning = true;
        return new Promise((done) => { onLeftover = () => setTimeout(done, 5, "fine"); });
      }`;
    const first = rig.start(rig.ts(source));
    expect((await first.ended).kind).toBe("success");
    expect(await first.again({ tryNumber: 2 }).ended).toMatchObject({ value: "fine", log: undefined });
    expect(first.log()).toContain(logged);
  });

  it("is killed, if it is a child that shares the log", async () => {
    const source = `import { spawn } from "node:child_process";
      export const step = () => spawn("sleep", ["600"], { stdio: "inherit" }).pid;`;
    const { value } = await rig.run(rig.ts(source));
    await until(() => !isAlive(value));
    expect(value).toBeGreaterThan(1);
  });
});
