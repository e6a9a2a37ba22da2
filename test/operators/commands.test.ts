import { chmodSync, existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { command, isAlive, sharedRig, template } from "../support/executor-rig.js";

const rig = sharedRig();
const bash = (source, args = {}) => rig.run(command(source, args, "bash"));
const run = (source, args = {}) => rig.run(command(source, args));

it.each([
  ["echo one; echo ' two '", " two"],
  ["echo one; echo", ""],
  ["printf a; sleep 0.02; printf 'b\\r\\n'", "ab"],
  ["echo out; echo err > /dev/stderr", "err"],
  ["(sleep 0.05; echo late) & echo early", "late"],
  ["printf 'é\\xff'", "é\\xff"],
  ["cat; echo no input", "no input"],
])("gives the last line of %s", async (source, value) => {
  expect((await bash(source)).value).toBe(value);
});

it("skips or fails by exit code", async () => {
  expect((await bash("exit 99")).kind).toBe("skipped");
  expect((await bash("exit 4", { skip_on_exit_code: [3, 4] })).kind).toBe("skipped");
  expect((await bash("exit 99", { skip_on_exit_code: null })).kind).toBe("failed");
  expect((await bash("echo disk full; exit 2")).error).toBe("The command exited with code 2: disk full");
});

it("runs bash in a folder that then goes, and run where dagfleet was started", async () => {
  const { value } = await bash("ls -A; touch left; pwd");
  expect(existsSync(value)).toBe(false);
  expect((await run("pwd -P")).value).toBe(realpathSync("."));
  expect((await run("pwd", { cwd: "/no/such" })).error).toMatch(/cwd \/no\/such is not a folder/);
});

it("just runs a script under run", async () => {
  rig.write({ "script.sh": "#!/bin/sh\necho '{{ ds }}'" });
  chmodSync(join(rig.folder, "script.sh"), 0o755);
  expect((await run(template("./script.sh"), { cwd: rig.folder })).value).toBe("{{ ds }}");
});

it("replaces the environment for bash, and adds to it for run", async () => {
  const show = 'echo "$A|$(/usr/bin/env | /usr/bin/grep -c ^PATH=)|$AIRFLOW_CTX_TASK_ID"';
  expect((await bash(show, { env: { A: "$(x)" } })).value).toBe("$(x)|0|step");
  expect((await run(show, { env: { A: [1, "b"] } })).value).toBe('[1,"b"]|1|step');
  expect((await bash(show, { env: { A: 3 } })).error).toBe("env.A must be text, not a number");
});

it("runs a command that is too long for an argument", async () => {
  expect((await run(`text=${"x".repeat(3_000_000)}; echo \${#text}`)).value).toBe("3000000");
});

it("says when the environment is too large", async () => {
  expect((await run("true", { env: { A: "x".repeat(3_000_000) } })).error).toMatch(/env is too large/);
});

it("reads output in another encoding", async () => {
  expect(await bash("printf 'caf\\xe9\\n'", { output_encoding: "latin-1" })).toMatchObject({
    value: "café",
    log: "café\n",
  });
});

it("ends what a command leaves in the background", async () => {
  const { value } = await run("sleep 600 > /dev/null 2>&1 & echo $!");
  expect(isAlive(value)).toBe(false);
});

describe("a function that returns a command", () => {
  const settings = rig.py("def step(word): return word and f\"echo '{word}' {{{{ ds }}}}\"", {
    operator: "bash_function",
  });
  const withWord = (word) => rig.run({ ...settings, args: { op_kwargs: { word } } });

  it("has it rendered and run", async () => {
    expect((await withWord("on")).value).toBe("on 2026-03-15");
    expect((await withWord(null)).error).toBe("The function must return a command, not nothing");
  });

  it("never has an outside value in it rendered", async () => {
    expect((await withWord("{{ run_id }}")).value).toMatch(/^\{\{ run_id \}\}/);
  });
});
