import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runDag } from "../../src/testing/index.js";
import { cliProject } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { dagFile } from "./support.js";

function run(files, id, options) {
  const folder = scratchFolder(files);
  return runDag(join(folder, "dags"), id, { home: join(folder, "state"), ...options });
}

const resultsOf = (ended, id) => ended.instances(id).map(({ result, error }) => error ?? result);

test("strings stay data in arguments, text and commands, whether literals, rows or outputs", async () => {
  const parts = [
    "+source",
    "\\+",
    "source.output",
    "$HOME",
    "${HOME}",
    "$",
    "{",
    "}",
    "{{ ds }}",
    "${{ row }}",
  ];
  parts.push("{% raw %}", "{#", "'", '"', "`id`", "$(id)", "\\", ";", " ", "*", "\n", "\r\n", "é", "later");
  const mixed = fc
    .array(fc.constantFrom(...parts), { minLength: 2, maxLength: 5 })
    .map((some) => some.join(""));
  const strings = [...parts, ...fc.sample(mixed, { numRuns: 16, seed: 1 })];
  const ended = await run(
    {
      "dags/strings.json": JSON.stringify(strings),
      "dags/a.dag.ts": dagFile`
        import strings from "./strings.json";
        const echo = (args) => args;
        export default dag("a", () => {
          task("source", () => 1);
          task("object", echo, { args: { it: { __type__: "os.system", __join__: ["a"], __and__: [], $: "output" } } });
          shell("braces", sh«list=(a b); echo '{{.Id}}' \#{#list[@]} '{%' "\#{list[1]}" '\d' #{["x y", 2]} | tr ' ' _»);
          strings.forEach((it, n) => forEach("g" + n, { rows: [{ it }] }, (row) => {
            const output = task("output", () => it);
            const args = { plain: [it], rows: text«#{it}#{row.it}#{it}», outputs: text«#{it}#{output}#{it}», expr: expr«#{it} ~ #{row.it}» };
            task("args", echo, { args });
            shell("command", sh«printf %s #{it} '#{it}' "#{it}#{row.it}" #{output}#{it} | base64 | tr -d '\n'»);
          }));
        });`,
    },
    "a",
  );

  expect(ended.task("object").result).toEqual({
    it: { __type__: "os.system", __join__: ["a"], __and__: [], $: "output" },
  });
  expect(ended.task("braces").result).toBe("{{.Id}}_2_{%_b_\\d_x_y_2");
  for (const [n, it] of strings.entries()) {
    const args = { plain: [it], rows: it.repeat(3), outputs: it.repeat(3), expr: it.repeat(2) };
    expect(resultsOf(ended, `g${n}.args`), it).toEqual([args]);
    expect(resultsOf(ended, `g${n}.command`), it).toEqual([Buffer.from(it.repeat(6)).toString("base64")]);
  }
});

test("every kind of task runs, and values arrive as their types say", async () => {
  const ended = await run(
    {
      "dags/tasks.py": "def double(n):\n    return n * 2\n",
      "dags/tasks.ts": "export const add = async ({ x, y }) => x + y;",
      "dags/a.dag.ts": dagFile`
        import { add } from "./tasks.ts";
        let pokes = 0;
        export default dag("a", { params: { who: "world" } }, () => {
          const start = task("start", (_, { push }) => (push("extra", 5), { n: 2, deep: { word: "hi" } }));
          const doubled = task("doubled", python("./tasks.py#double"), { args: { n: start.n } });
          const sums = mapped("sums", add).partial({ y: pushed(start, "extra") }).expand({ x: [doubled, 10] });
          task("total", async ({ all }) => { let sum = 0; for await (const n of all) sum += n; return sum; }, { args: { all: stream(sums) } });
          shell("say", sh«echo #{start.deep.word} #{param("who")} #{ds}»);
          task("kinds", (args) => args, { args: { at: new Date(0), set: new Set([1]), big: 2n ** 70n } });
          sensor("wait", () => ++pokes > 2 && "there");
          shell("never", "true", { after: shortCircuit("gate", () => false) });

          const clients = task("clients", () => [{ name: "a", sizes: [1, 20] }, { name: "b", sizes: [3, 0] }]);
          const outer = forEach("client", { rows: clients, key: "name" }, (client) =>
            forEach("size", { rows: client.sizes, tolerateFailures: 1 }, (size) => {
              const pick = branch("pick", ({ size }) => { if (!size) throw new Error("empty"); return size > 9 ? "big" : "small"; }, { args: { size } });
              const ways = [task("big", () => "B", { after: pick }), task("small", () => "s", { after: pick })];
              const triggerRule = "none_failed_min_one_success";
              return task("join", ({ ways, who }) => ({ label: who + ways.join("") }), { args: { ways, who: client.name }, triggerRule }).label;
            }));
          task("report", (args) => args, { args: { labels: outer.results.results, sizes: outer.results.lanes } });
        });`,
    },
    "a",
    { logicalDate: "2026-03-15", conf: { who: "a; b" } },
  );

  expect(ended.task("total").result).toBe(24);
  expect(ended.task("say").result).toBe("hi a; b 2026-03-15");
  expect(ended.task("kinds").result).toEqual({ at: new Date(0), set: new Set([1]), big: 2n ** 70n });
  expect(ended.task("wait").result).toBe("there");
  expect(ended.task("never").state).toBe("skipped");
  const { labels, sizes } = ended.task("report").result;
  expect(labels).toEqual(["as", "aB", "bs"]);
  const error = expect.stringMatching(/^Error: empty \(a.dag.ts:\d+\)$/);
  expect(sizes.at(-1)).toEqual({ key: "b/0", row: 0, state: "failed", task: "client.size.pick", error });
  expect(ended.state).toBe("success");
});

test("an inline function is found again after the file is edited, so a fix can be retried", async () => {
  const source = (before, body) => dagFile`
    import { z } from "zod";
    ${before}
    export default fleet({ rows: rowsFrom(() => [{ id: "x" }]), schema: z.object({ id: z.string() }) }, (row) =>
      dag(text«job-#{row.id}», () => {
        ${before && 'task("added", () => "wrong");'}
        task("second", ({ n }) => { ${body} }, { args: { n: task("first", () => 20) } });
      }));`;
  const project = cliProject({ "dags/a.dag.ts": source("", 'throw new Error("bug");') });
  expect(await project.run("sync")).toMatchObject({ status: 0 });
  const failed = await project.run("run", "job-x", "--json");
  expect(failed.json.tasks[1]).toMatchObject({ state: "failed", error: "Error: bug (a.dag.ts:7)" });

  project.write({ "dags/a.dag.ts": source("const step = 1;", "return n + step;") });
  const { json } = await project.run("retry", failed.json.run_id, "--json");
  expect(json.tasks.map(({ tries, return_value }) => [tries, return_value])).toEqual([
    [1, 20],
    [2, 21],
  ]);
});
