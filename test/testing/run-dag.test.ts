import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { SkipLane, SlowDown } from "../../src/index.js";
import { loadDags, runDag } from "../../src/testing/index.js";
import { scratchFolder } from "../support/scratch-folder.js";

const DAGS = `
lanes:
  default_args: { retries: 2, retry_delay: 1 hour, retry_exponential_backoff: true }
  task_groups:
    ticker: { for_each: { rows: +list, tolerate_failures: 1 } }
  tasks:
    list: { call: ./missing.py#list }
    fetch:
      task_group_name: ticker
      call: ./missing.ts#fetch
      args: { symbol: "\${{ row }}", day: "{{ ds }}" }
      rate_limit: 1/hour
    say: { task_group_name: ticker, run: "echo said \${{ row }}", dependencies: [fetch] }
    report: { call: ./missing.ts#report, args: { bars: +fetch }, stream: [bars] }
kinds:
  tasks:
    pick: { operator: branch, call: missing.pick }
    left: { run: "rm -r {{ dag_run.conf.folder }}", dependencies: [pick] }
    right: { operator: empty, dependencies: [pick] }
    wait: { operator: sensor, call: missing.wait, poke_interval: 1 hour, mode: reschedule }
    query: { operator: provider.Query, table: "t_{{ var.value.stage }}" }
    slow: { call: missing.slow, execution_timeout: 0.05 }
broken:
  tasks:
    a: { run: "true", dependencies: [b] }
`;

function project() {
  const folder = scratchFolder({ "dags/a.yml": DAGS });
  const [dags, home] = [join(folder, "dags"), join(folder, "state")];
  return { dags, home, run: (id, options) => runDag(dags, id, { home, ...options }) };
}

test("loadDags gives the DAGs that compile, and what is wrong with the rest", async () => {
  const { dags, errors } = await loadDags(project().dags);
  expect(dags.map(({ id }) => id)).toEqual(["lanes", "kinds"]);
  expect(errors).toMatchObject([{ dagId: "broken", line: 25 }]);
  await expect(loadDags("/no/such/folder")).rejects.toThrow("does not exist");
});

test("replaced and real tasks share one run, which waits for no retry, pause or rate limit", async () => {
  const { run, home } = project();
  let isSlow = true;
  const fetch = vi.fn(({ symbol }, { tryNumber }) => {
    if (symbol === "OLD") throw new SkipLane();
    if (symbol === "BAD" || tryNumber === 1) throw new Error(`no ${symbol}`);
    if (!isSlow) return symbol.length;
    isSlow = false;
    throw new SlowDown(3600);
  });
  const report = async ({ bars }) => {
    const all = [];
    for await (const bar of bars) all.push(bar);
    return all;
  };
  const replace = { list: ["AAPL", "BAD", "OLD", "GE"], fetch, report };
  const ended = await run("lanes", { replace, logicalDate: "2026-03-15" });

  expect(ended.state).toBe("success");
  expect(fetch).toHaveBeenCalledWith(
    { symbol: "GE", day: "2026-03-15" },
    expect.objectContaining({ key: "GE" }),
  );
  expect(ended.task("fetch", "BAD")).toMatchObject({ state: "failed", tries: 3, error: "Error: no BAD" });
  expect(ended.task("say", 3)).toMatchObject({
    result: "said GE",
    log: expect.stringContaining("said GE\n"),
  });
  expect(ended.task("report").result).toEqual([4, 2]);
  expect(ended.states).toMatchObject({ list: "success", "ticker.say[BAD]": "upstream_failed" });
  expect(ended.lanes("ticker").map(({ state }) => state)).toEqual([
    "success",
    "failed",
    "skipped",
    "success",
  ]);
  expect(() => ended.task("fetch")).toThrow('Name one instance of "fetch": AAPL, BAD, OLD, GE.');
  expect(() => ended.task("reprot")).toThrow('Did you mean "report"?');
  expect(existsSync(home)).toBe(false);
});

test("any kind of task can be replaced, and still acts as its kind", async () => {
  const answers = [false, false, "ready"];
  const ended = await project().run("kinds", {
    conf: { folder: "my files" },
    variables: { stage: "test" },
    replace: {
      pick: "left",
      wait: () => answers.shift(),
      slow: () => new Promise(() => {}),
      "*": (args) => args,
    },
  });

  expect(ended.state).toBe("failed");
  expect(ended.tasks.map(({ taskId, state, result, error }) => [taskId, state, error ?? result])).toEqual([
    ["pick", "success", null],
    ["left", "success", { command: "rm -r 'my files'" }],
    ["right", "skipped", null],
    ["wait", "success", "ready"],
    ["query", "success", { table: "t_test" }],
    ["slow", "failed", "Timed out after 0.05 s"],
  ]);
});

test("an error as a replacement fails its task", async () => {
  const ended = await project().run("lanes", { replace: { "*": null, list: new TypeError("down") } });
  expect(ended.task("list")).toMatchObject({ tries: 3, error: "TypeError: down" });
  expect(ended.task("report").state).toBe("upstream_failed");
});

test("a triggered DAG really runs, with no retry delay, and callbacks are called only when asked for", async () => {
  const folder = scratchFolder({
    "dags/a.yml": `
      parent:
        tasks:
          start:
            operator: airflow.providers.standard.operators.trigger_dagrun.TriggerDagRunOperator
            trigger_dag_id: child
            wait_for_completion: true
          end: { run: "exit 1", dependencies: [start], on_success_callback: ./told.mjs }
      child:
        tasks:
          end: { run: "exit 1", retries: 1, retry_delay: 1 hour }`,
    "dags/told.mjs": `import { writeFileSync } from "node:fs";
      export default () => writeFileSync(new URL("../told", import.meta.url), "");`,
  });
  const run = (options) => runDag(join(folder, "dags"), "parent", options);

  expect((await run({ replace: { end: null } })).task("start").state).toBe("failed");
  expect((await run({ replace: { "*": null } })).state).toBe("success");
  expect(existsSync(join(folder, "told"))).toBe(false);
  await run({ replace: { "*": null }, callbacks: true });
  expect(existsSync(join(folder, "told"))).toBe(true);
});

test("a slip in a name is refused before anything runs", async () => {
  const { run } = project();
  await expect(run("kinds", { replace: { letf: null } })).rejects.toThrow('Did you mean "left"?');
  await expect(run("lane")).rejects.toThrow('Did you mean "lanes"?');
  await expect(run("broken")).rejects.toThrow(/a.yml:25: .*depends on "b"/);
  await expect(run("kinds", { logicalDate: "soon" })).rejects.toThrow("is not a date");
});
