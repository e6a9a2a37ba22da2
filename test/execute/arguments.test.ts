import { describe, expect, it, vi } from "vitest";
import { command, outputsOf, sharedRig, template } from "../support/executor-rig.js";
import { output, range } from "../support/model-dags.js";

vi.stubEnv("AIRFLOW_VAR_REGION", "from the environment");
const rig = sharedRig();
const echo = rig.py("def step(value='left out'): return value");
const given = (value, options?) => rig.run({ ...echo, args: { op_kwargs: { value } } }, options);

describe("references", () => {
  it("come from the attempt where they can, and else from the engine, page by page", async () => {
    const ask = vi.fn(outputsOf({ many: range(5), each: [{ key: "a" }] }, 2));
    const value = [
      output("near"),
      output("silent"),
      { $: "tuple", v: [output("many")] },
      { $: "lanes", group: "each" },
    ];
    const outcome = await given(value, {
      attempt: { inputs: { near: { return_value: 1 }, silent: {} } },
      ask,
    });
    expect(outcome.value).toEqual([1, null, { $: "tuple", v: [range(5)] }, [{ key: "a" }]]);
    expect(ask).toHaveBeenCalledTimes(4);
  });

  it("to a missing key are None with multiple outputs, and otherwise an error", async () => {
    const ask = (multipleOutputs) => () => ({ many: false, multipleOutputs, succeeded: true });
    expect((await given([output("a", "b")], { ask: ask(true) })).value).toEqual([null]);
    expect((await given(output("a", "b"), { ask: ask(false) })).error).toMatch(/"a" has no output "b"/);
  });

  it("are never rendered", async () => {
    const attempt = { inputs: { a: { return_value: "{{ ds }}" } } };
    expect((await given([output("a"), template("{{ ds }}")], { attempt })).value).toEqual([
      "{{ ds }}",
      "2026-03-15",
    ]);
  });

  it.each([
    ["Python", () => rig.py("def step(items): return [next(items), sum(items), sum(items)]")],
    [
      "Node",
      () =>
        rig.ts(`export async function step({ items }) {
          const sum = async () => { let total = 0; for await (const item of items) total += item; return total; };
          for await (const first of items) return [first, await sum(), await sum()];
        }`),
    ],
  ])("can be streamed in %s", async (_, settings) => {
    const args = { op_kwargs: { items: { ...output("many"), stream: true } } };
    const ask = outputsOf({ many: range(100) }, 7);
    expect((await rig.run({ ...settings(), args }, { ask })).value).toEqual([0, 4950, 4950]);
  });

  it("are fetched for a stream only as far as it is read", async () => {
    const ask = vi.fn(outputsOf({ many: range(100) }, 10));
    const args = { op_kwargs: { items: { ...output("many"), stream: true } } };
    await rig.run(rig.py("def step(items): return [next(items) for _ in range(15)]", { args }), { ask });
    expect(ask).toHaveBeenCalledTimes(2);
  });
});

it("reads a variable from the environment first, and leaves out one that is not set", async () => {
  rig.variables.set("region", "stored").set("size", "3");
  const variable = (name, otherwise?) => ({ $: "variable", name, otherwise });
  const { value } = await given([
    variable("region"),
    variable("size"),
    variable("none"),
    variable("none", 0),
  ]);
  expect(value).toEqual(["from the environment", "3", 0]);
  expect((await given(variable("none"))).value).toBe("left out");
});

it("lays an item over a call's named arguments, and over an operator's own", async () => {
  const add = rig.py("def step(a, b): return a + b", { args: { op_kwargs: { a: 1, b: 2 } } });
  expect((await rig.run(add, { attempt: { item: { b: 10 } } })).value).toBe(11);
  const item = { op_kwargs: { a: 5, b: 5 } };
  expect((await rig.run({ ...add, taskflow: undefined }, { attempt: { item } })).value).toBe(10);
  const attempt = { item: { b: 10 }, inputs: { both: { return_value: { a: 2, b: 0 } } } };
  expect((await rig.run({ ...add, args: { op_kwargs: output("both") } }, { attempt })).value).toBe(12);
});

describe("template files", () => {
  rig.write({ "day.sh": "echo {{ ds }}\n", "query.sql": "on {{ ds }}" });

  it("are read for bash_command and for templates_exts", async () => {
    expect((await rig.run(command(template("./day.sh"), {}, "bash"))).value).toBe("2026-03-15");
    const args = { op_kwargs: { value: template("query.sql") }, templates_exts: [".sql"] };
    expect((await rig.run({ ...echo, args })).value).toBe("on 2026-03-15");
  });

  it("are never chosen by an outside value", async () => {
    expect((await rig.run(command("echo day.sh", {}, "bash"))).value).toBe("day.sh");
    const args = { op_kwargs: { value: "query.sql" }, templates_exts: [".sql"] };
    expect((await rig.run({ ...echo, args })).value).toBe("query.sql");
  });

  it("must exist", async () => {
    const { error } = await rig.run(command(template("echo run.sh"), {}, "bash"));
    expect(error).toMatch(/no template file "echo run.sh".*end it with a space/);
  });
});

it("renders a template that reads outputs and variables from the engine", async () => {
  rig.variables.set("unit", "kg");
  const source =
    "{{ ti.xcom_pull('many') | sum }} {{ ti.xcom_pull('many', map_indexes=1) }} {{ var.value.unit }}";
  expect((await given(template(source), { ask: outputsOf({ many: [1, 2, 3] }, 2) })).value).toBe("6 2 kg");
});

it("labels an item with what its function adds to the context", async () => {
  const source = `
    from airflow.sdk import get_current_context
    def step(item): get_current_context()["shout"] = item.upper()`;
  const expansion = { kind: "product", inputs: [], label: "{{ shout }}-{{ ds }}" };
  const outcome = await rig.run(rig.py(source, { expansion }), {
    attempt: { mapIndex: 0, item: { item: "a" } },
  });
  expect(outcome.label).toBe("A-2026-03-15");
});

it("reports a start only once the function's module has loaded", async () => {
  const started = rig.start(rig.py("import time\ntime.sleep(0.05)\nprint('loaded')\ndef step(): pass"));
  await started.started;
  expect(started.log()).toBe("loaded\n");
});

it("fails a task whose operator is unknown, with no retry", async () => {
  const outcome = await rig.run({ operator: "acme.operators.RocketOperator" });
  expect(outcome).toMatchObject({
    final: true,
    error: expect.stringContaining("acme.operators.RocketOperator"),
  });
});
