import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { command, outputsOf, sharedRig } from "../support/executor-rig.js";
import { output } from "../support/model-dags.js";

const LOG_BYTES = 10_000;
const rig = sharedRig({ limits: { log_bytes: LOG_BYTES, output_bytes: 6_000_000 } });
const text = rig.py("def step(size): print('made'); return ['x' * size]");
const textOf = (size) => rig.start({ ...text, args: { op_kwargs: { size } } });

describe("a log", () => {
  it("is not made for a silent task", async () => {
    const started = rig.start(command("true"));
    await started.ended;
    expect(existsSync(`${rig.home}/runs/${started.runId}`)).toBe(false);
  });

  it("is each try's own, and grows when a try starts again", async () => {
    const first = rig.start(command("echo try $AIRFLOW_CTX_TRY_NUMBER"));
    await first.ended;
    expect((await first.again({ tryNumber: 2 }).ended).log).toBe("try 2\n");
    expect((await first.again().ended).log).toBe("try 1\ntry 1\n");
  });

  it("loses its middle past the limit, and says how much", async () => {
    const started = rig.start(command("seq 300000"));
    const { log, value } = await started.ended;
    const [, head, dropped, tail] =
      /^(1\n2\n.*)\n\[dagfleet\] ([\d,]+) bytes .*log_bytes\)\n(.*300000\n)$/s.exec(log);
    expect(head.length + Number(dropped.replaceAll(",", "")) + tail.length).toBe(1_988_895);
    expect(value).toBe("300000");
    for (let again = 0; again < 3; again++) await started.again().ended;
    expect(started.log().length).toBeLessThanOrEqual(LOG_BYTES);
  });

  it("is whole when it is exactly at the limit", async () => {
    expect((await rig.run(command(`printf '%${LOG_BYTES}s' ''`))).log).toBe(" ".repeat(LOG_BYTES));
  });
});

describe("an output", () => {
  it("goes to a private file under its run's folder when it is large, and is read from there", async () => {
    const started = textOf(20_000);
    const stored = (await started.ended).outputs.return_value;
    expect(stored).toMatchObject({ $: "stored", bytes: 20_004, iterable: true });
    const folder = `${rig.home}/runs/${started.runId}`;
    expect(join(rig.home, stored.file).startsWith(folder)).toBe(true);
    for (const entry of readdirSync(rig.home, { recursive: true })) {
      expect(statSync(join(rig.home, entry)).mode & 0o077).toBe(0);
    }
    const reader = rig.ts("export const step = ({ given }) => given[0].length;", {
      args: { op_kwargs: { given: output("a") } },
    });
    expect((await rig.run(reader, { attempt: { inputs: { a: { return_value: stored } } } })).value).toBe(
      20_000,
    );
  });

  it("is streamed a few at a time when each is large", async () => {
    const stored = (await textOf(3_000_000).ended).outputs.return_value;
    const args = { op_kwargs: { items: { ...output("many"), stream: true } } };
    const ask = outputsOf({ many: [stored, ["a"], stored, stored, ["bc"]] });
    const { value } = await rig.run(
      rig.py("def step(items): return [len(text) for text, in items]", { args }),
      { ask },
    );
    expect(value).toEqual([3_000_000, 1, 3_000_000, 3_000_000, 2]);
  });

  it.each([
    ["just", () => textOf(5_999_997)],
    ["far, from Python", () => textOf(7_000_000)],
    ["far, from Node", () => rig.start(rig.ts("export const step = () => 'x'.repeat(7e6);"))],
    ["from a command", () => rig.start(command("head -c 7000000 /dev/zero"))],
  ])("fails its task past the limit: %s", async (_, start) => {
    expect((await start().ended).error).toMatch(
      /past the limit of 6,000,000 \(setting limits.output_bytes\)/,
    );
  });

  it("is split by key when the task or its annotation says so", async () => {
    const split = { outputs: { a: 1, return_value: { a: 1, b: null } }, multipleOutputs: true };
    const body = "return {'a': 1, 'b': None}";
    const future = "from __future__ import annotations\n";
    expect(await rig.run(rig.py(`def step(): ${body}`, { multipleOutputs: true }))).toMatchObject(split);
    expect(await rig.run(rig.py(`${future}def step() -> dict[str, Unknown]: ${body}`))).toMatchObject(split);
    expect(
      (await rig.run(rig.py(`def step() -> dict: ${body}`, { multipleOutputs: false }))).outputs.a,
    ).toBeUndefined();
    expect((await rig.run(rig.py("def step() -> dict: return [1]"))).error).toMatch(
      /must be a mapping, not a list/,
    );
  });

  it("is kept when it was pushed before a crash", async () => {
    const source = "import os\ndef step(ti):\n  ti.xcom_push('reached', 3)\n  os._exit(1)";
    expect(await rig.run(rig.py(source))).toMatchObject({ kind: "failed", outputs: { reached: 3 } });
  });
});

it("makes an error one short, plain paragraph, and leaves the whole in the log", async () => {
  const { error, log } = await rig.run(rig.py("def step(): raise ValueError('a\\0\\x1b\\n' + 'b' * 3000)"));
  expect(error).toMatch(/^ValueError: a b{900,1000}… \(steps_\d+.py:1\)$/);
  expect(log).toContain("b".repeat(3000));
});
