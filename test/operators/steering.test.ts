import { describe, expect, it } from "vitest";
import { sharedRig } from "../support/executor-rig.js";
import { task } from "../support/model-dags.js";

const rig = sharedRig();
const give = rig.py("def step(value): return iter(value[1:]) if value and value[0] == 'lazily' else value");

describe("a branch", () => {
  const others = [
    task("eu.left", ["step"], { group: "eu" }),
    task("eu.in.right", ["step"], { group: "eu.in" }),
  ];
  const dag = { groups: [{ id: "eu" }, { id: "eu.in", parent: "eu" }] };
  const choose = (value) =>
    rig.run({ ...give, operator: "branch", group: "eu", args: { op_kwargs: { value } } }, { others, dag });

  it.each([
    ["eu.left", ["eu.left"]],
    ["left", ["eu.left"]],
    [["lazily", "in"], ["eu.in"]],
    [null, []],
  ])("follows %j, and stores nothing when it skips", async (choice, follow) => {
    expect(await choose(choice)).toMatchObject({ steering: { follow }, value: undefined });
  });

  it("stores its choice when it skips nothing", async () => {
    expect((await choose(["left", "in.right"])).value).toEqual(["left", "in.right"]);
  });

  it("fails on what is no task", async () => {
    expect((await choose("lfet")).error).toMatch(/"lfet", which is no task.*Did you mean "left"/);
    expect((await choose([7])).error).toMatch(/not a number/);
  });
});

describe("a short circuit", () => {
  const others = [task("after", ["step"])];
  const gate = (settings, value, args = {}, options = { others }) =>
    rig.run({ ...settings, operator: "short_circuit", args: { op_kwargs: { value }, ...args } }, options);

  it("skips what follows a false result", async () => {
    expect((await gate(give, [])).steering).toEqual({ skip: "descendants" });
    expect((await gate(give, 0, { ignore_downstream_trigger_rules: false })).steering).toEqual({
      skip: "children",
    });
    expect((await gate(give, false, {}, {})).value).toBe(false);
  });

  it("judges truth as the function's language does", async () => {
    const outcome = await gate(rig.ts("export const step = ({ value }) => value;"), []);
    expect([outcome.value, outcome.steering]).toEqual([[], undefined]);
  });
});
