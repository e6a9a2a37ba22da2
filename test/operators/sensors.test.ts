import { describe, expect, it } from "vitest";
import { command, sharedRig } from "../support/executor-rig.js";

const rig = sharedRig();
const sensor = (settings, args = {}, options?) =>
  rig.start({ ...settings, operator: "sensor", args: { poke_interval: 0.001, ...args } }, options);
const never = rig.py("def step(): return False");
const raising = (name) => rig.py(`import airflow.exceptions as e\ndef step(): raise e.${name}("no")`);

describe("in poke mode", () => {
  it("pokes in one process until the function is satisfied", async () => {
    const python = `
      from airflow.sdk import PokeReturnValue
      pokes = []
      def step():
          pokes.append(1)
          return PokeReturnValue(len(pokes) == 3, xcom_value=len(pokes))`;
    const node = "let pokes = 0; export const step = () => ++pokes === 3 && pokes;";
    for (const settings of [rig.py(python), rig.ts(node)])
      expect((await sensor(settings).ended).value).toBe(3);
  });

  it("times out with no retry, or skips with soft_fail", async () => {
    expect(await sensor(never, { timeout: 0.01 }).ended).toMatchObject({ kind: "failed", final: true });
    expect((await sensor(never, { timeout: 0.01, soft_fail: true }).ended).kind).toBe("skipped");
  });

  it("can be cancelled while it waits", async () => {
    const started = sensor(never, { poke_interval: 600 });
    await started.printed(/next poke is in 600 s/);
    started.cancel();
    expect((await started.ended).kind).toBe("lost");
  });
});

it.each([
  ["AirflowException", { soft_fail: true }, "failed"],
  ["AirflowException", { never_fail: true }, "skipped"],
  ["AirflowException", { silent_fail: true, mode: "reschedule" }, "postponed"],
  ["AirflowFailException", { soft_fail: true }, "skipped"],
  ["AirflowFailException", { silent_fail: true }, "failed"],
])("takes %s with %j as %s", async (name, args, kind) => {
  expect((await sensor(raising(name), args).ended).kind).toBe(kind);
});

describe("in reschedule mode", () => {
  const args = { mode: "reschedule", poke_interval: 60, timeout: 3600 };
  const after = (count, seconds) => ({
    attempt: { postponed: { count, since: Date.now() - seconds * 1000 } },
  });

  it("is postponed, until its timeout has passed since the first poke", async () => {
    expect(await sensor(never, args, after(1, 3000)).ended).toMatchObject({ why: "reschedule", seconds: 60 });
    expect(await sensor(never, args, after(1, 3601)).ended).toMatchObject({ kind: "failed", final: true });
  });

  it("backs off, up to max_wait", async () => {
    const backoff = { ...args, exponential_backoff: true };
    const { seconds } = await sensor(never, backoff, after(3, 0)).ended;
    expect(seconds >= 240 && seconds < 480).toBe(true);
    expect((await sensor(never, { ...backoff, max_wait: 100 }, after(3, 0)).ended).seconds).toBe(100);
  });
});

it("pokes with a command, and fails on a code that is not the one to retry", async () => {
  const poke = (source, args = {}) =>
    rig.run(command(source, { poke_interval: 0.001, ...args }, "bash_sensor"));
  const thirdTime = `echo >> '${rig.folder}/pokes'; test $(wc -l < '${rig.folder}/pokes') = 3`;
  expect(await poke(thirdTime)).toMatchObject({ kind: "success", value: undefined });
  expect(await poke("exit 2", { retry_exit_code: 1 })).toMatchObject({ kind: "failed", final: true });
});

describe("SlowDown", () => {
  const slow = rig.py("from dagfleet import SlowDown\ndef step(): raise SlowDown(30)");
  const after = (count, hours) => ({
    attempt: { postponed: { count, since: Date.now() - hours * 3_600_000 } },
  });

  it("ends a try after 1,000 times or a day", async () => {
    expect(await rig.start(slow, after(999, 23)).ended).toMatchObject({ kind: "postponed", seconds: 30 });
    for (const late of [after(1000, 0), after(1, 25)]) {
      const outcome = await rig.start(slow, late).ended;
      expect(outcome).toMatchObject({ kind: "failed", error: expect.stringMatching(/slow down again/) });
      expect(outcome).not.toMatchObject({ final: true });
    }
  });

  it("ends a sensor at its timeout, and not before", async () => {
    expect((await sensor(slow, {}, after(2000, 48)).ended).kind).toBe("postponed");
    expect(await sensor(slow, { timeout: 60 }, after(1, 1)).ended).toMatchObject({
      kind: "failed",
      final: true,
    });
  });
});
