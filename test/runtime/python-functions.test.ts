import { describe, expect, it } from "vitest";
import { contextNames } from "../../src/runtime/index.js";
import { outputsOf, sharedRig } from "../support/executor-rig.js";
import { lanes, task } from "../support/model-dags.js";

const rig = sharedRig();
const operator = { taskflow: undefined };

describe("values", () => {
  it("passes every kind from one task to the next unchanged", async () => {
    const sample = `
      import datetime as d, decimal, uuid, zoneinfo
      SAMPLE = [None, True, 1, 1.0, -0.0, 1e22, 0.1, 2**53, -2**200, float("inf"), "é😀\\ud800\\0", b"\\xff", (1, (2,)),
        {1, frozenset([2])}, {"b": 1, "2": 2, "1": 3}, {1: 2, (3,): None}, {"$": "int"}, {"__proto__": 1},
        d.date(2026, 3, 15), d.time(1, 2, 3, 4), d.timedelta(-1, 5, 6), d.datetime(2026, 1, 1, 0, 0, 0, 7),
        d.datetime(2026, 11, 1, 1, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("America/New_York")),
        d.datetime(2026, 1, 1, tzinfo=d.timezone.utc), decimal.Decimal("1.10"), uuid.UUID(int=5)]`;
    const made = await rig.run(rig.py(`${sample}\n      def step(): return SAMPLE`));
    const compare = `${sample}\n      def step(given): return [repr(a) for a, b in zip(given, SAMPLE) if repr(a) != repr(b)]`;
    const checked = await rig.run(rig.py(compare, { args: { op_kwargs: { given: made.value } } }));
    expect(made.value).toHaveLength(26);
    expect(checked.value).toEqual([]);
  });

  it("stores records and enums as the data that they hold", async () => {
    const { value } = await rig.run(
      rig.py(`
        import dataclasses, enum
        class Side(str, enum.Enum): BUY = "buy"
        @dataclasses.dataclass
        class Order: side: Side
        def step(): return {Side.BUY: Order(Side.BUY)}`),
    );
    expect(value).toEqual({ buy: { side: "buy" } });
  });

  it.each([
    ["return object()", /type object cannot be stored/],
    ["x = []; x.append(x); return x", /contains itself/],
  ])("refuses what is not data: %s", async (body, message) => {
    expect((await rig.run(rig.py(`def step(): ${body}`))).error).toMatch(message);
    expect((await rig.run(rig.py(`def step(): ${body}`, { keepsOutput: false }))).kind).toBe("success");
  });

  it("builds objects and finds functions that are given as arguments", async () => {
    const op_kwargs = {
      half: { $: "object", type: "fractions.Fraction", args: [1], kwargs: { denominator: 2 } },
      using: { $: "callable", callable: { runtime: "python", path: "os.path.basename" } },
    };
    const { value } = await rig.run(
      rig.py("def step(half, using): return using(str(half))", { args: { op_kwargs } }),
    );
    expect(value).toBe("2");
  });

  it("awaits an async function", async () => {
    const source = "import asyncio\nasync def step(ds):\n  await asyncio.sleep(0)\n  return ds";
    expect((await rig.run(rig.py(source))).value).toBe("2026-03-15");
  });
});

describe("the context", () => {
  it.each([false, true])("has the names that check knows of (Airflow 2: %s)", async (airflow2Names) => {
    const { value } = await rig.run(
      rig.py("def step(**context): return sorted(context)", { inLanes: "each" }),
      {
        dag: { templates: { airflow2Names } },
        others: [lanes("each", [], [], { as: "shop" })],
        attempt: { key: "a", rows: { shop: 1 } },
      },
    );
    expect(value).toEqual([...contextNames(airflow2Names, ["shop"])].sort());
  });

  it("gives the run, the task and the DAG", async () => {
    const source = `
      def step(ti, task, dag, dag_run, params, macros, ts, idempotency_key):
          return [ti.try_number, ti.task.owner, str(task.retry_delay), sorted(task.downstream_task_ids),
            dag.tags == {"x"}, dag_run.conf, params, macros.ds_add("2026-02-28", 1), ts, idempotency_key]`;
    const started = rig.start(
      rig.py(source, { retryDelaySeconds: 90, params: [{ name: "b", default: 3 }] }),
      {
        dag: { tags: ["x"], params: ["a", "b", "c"].map((name) => ({ name, default: 0 })) },
        others: [task("after", ["step"])],
        run: { conf: { c: 9 } },
        attempt: { tryNumber: 2 },
      },
    );
    expect((await started.ended).value).toEqual([
      ...[2, "airflow", "0:01:30", ["after"], true, { c: 9 }, { a: 0, b: 3, c: 9 }, "2026-03-01"],
      ...["2026-03-15T00:00:00+00:00", `${started.runId}:step:-1`],
    ]);
  });

  it("has dates with pendulum's methods", async () => {
    const source = `
      def step(logical_date):
          york = logical_date.in_timezone("America/New_York")
          return [str(each) for each in (logical_date.subtract(months=1).end_of("month"), york.subtract(days=7),
            york.subtract(hours=168), york.start_of("week"), logical_date.format("dddd Do MMM YYYY [at] h A Z"))]`;
    expect((await rig.run(rig.py(source))).value).toEqual([
      "2026-02-28 23:59:59.999999+00:00",
      "2026-03-07 20:00:00-05:00",
      "2026-03-07 19:00:00-05:00",
      "2026-03-09 00:00:00-04:00",
      "Sunday 15th Mar 2026 at 12 AM +00:00",
    ]);
  });

  it("gives a scheduled run its neighbours under Airflow 2's names", async () => {
    const schedule = { kind: "cron", expressions: ["0 0 15 * *"], timezone: "UTC", dataIntervals: true };
    const { value } = await rig.run(
      rig.py("def step(prev_ds, next_ds, yesterday_ds): return [prev_ds, next_ds, yesterday_ds]"),
      {
        dag: { schedule, templates: { airflow2Names: true } },
        run: { type: "scheduled", dataIntervalEnd: Date.UTC(2026, 3, 15) },
      },
    );
    expect(value).toEqual(["2026-02-15", "2026-04-15", "2026-03-14"]);
  });

  it("gives the row and key, but never in place of what Airflow would give", async () => {
    const inFleet = { dag: { fleet: { template: "t", key: "NA", as: "row", row: { code: "NA" } } } };
    const resultOf = async (source, more?) => (await rig.run(rig.py(source, more), inFleet)).value;
    expect(await resultOf("def step(row, key): return [row, key]")).toEqual([{ code: "NA" }, "NA"]);
    expect(await resultOf("def step(key='mine', **rest): return key")).toBe("mine");
    expect(await resultOf("def step(key, **rest): return key", { args: { op_args: [7] } })).toBe(7);
  });

  it("drops an unknown argument for an operator, and refuses it for a call", async () => {
    const args = { op_kwargs: { symbl: 1 } };
    const source = "def step(symbol=0): return symbol";
    expect((await rig.run(rig.py(source, { args, ...operator }))).value).toBe(0);
    expect((await rig.run(rig.py(source, { args }))).error).toMatch(
      /no argument "symbl"\. Did you mean "symbol"/,
    );
  });

  it("pulls and pushes outputs", async () => {
    const source = `
      def step(ti):
          ti.xcom_push("mine", (1,))
          return [ti.xcom_pull(key="mine") == (1,), ti.xcom_pull("one"), ti.xcom_pull(["one", "none", "many"]),
            ti.xcom_pull("many", map_indexes=1), ti.xcom_pull("many", map_indexes=[0, 9], default="no")]`;
    const ask = outputsOf({ one: { return_value: 1 }, many: ["a", "b", "c"] }, 2);
    const { value, outputs } = await rig.run(rig.py(source), { ask });
    expect(value).toEqual([true, 1, [1, null, "a", "b", "c"], "b", ["a", "no"]]);
    expect(outputs.mine).toEqual({ $: "tuple", v: [1] });
  });

  it("answers a task's threads and forks alike", async () => {
    for (const name of "abcdefgh") rig.variables.set(name, name.repeat(9000));
    const source = `
      import multiprocessing.pool
      from dagfleet import Variable
      def read(name): return Variable.get(name) == name * 9000
      def step():
          with multiprocessing.get_context("fork").Pool(3) as forks, multiprocessing.pool.ThreadPool(3) as threads:
              return all(forks.map(read, "abcdefgh" * 4) + threads.map(read, "abcdefgh" * 4))`;
    expect(await rig.run(rig.py(source))).toMatchObject({ value: true, log: undefined });
  });
});

describe("signals", () => {
  it.each([
    ["dagfleet", "SkipTask", "('why')", { kind: "skipped", reason: "why" }],
    ["dagfleet", "SkipLane", "('why')", { kind: "skipped", wholeLane: true }],
    ["dagfleet", "FailTask", "('why')", { kind: "failed", final: true }],
    ["dagfleet", "SlowDown", "(2.5)", { kind: "postponed", why: "slow_down", seconds: 2.5 }],
    ["airflow.exceptions", "AirflowSkipException", "", { kind: "skipped" }],
    ["airflow.sdk.exceptions", "AirflowFailException", "", { kind: "failed", final: true }],
    ["airflow.exceptions", "AirflowSensorTimeout", "", { kind: "failed", final: true }],
  ])("%s.%s", async (module, name, args, outcome) => {
    const source = `from ${module} import ${name}\ndef step(): raise ${name}${args}`;
    expect(await rig.run(rig.py(source))).toMatchObject(outcome);
  });
});

it("stands in for the usual imports of Airflow 2 and 3", async () => {
  const source = `
    import airflow.exceptions
    from airflow.decorators import task
    from airflow.models import Variable
    from airflow.operators.python import get_current_context
    from airflow.sdk import Variable as Newer, task as newer_task
    @task(retries=2)
    @newer_task.branch
    def step():
        Variable.set("sizes", [1], serialize_json=True)
        return [get_current_context()["ds"], Newer.get("sizes", deserialize_json=True), Variable.get("no", default_var=0)]`;
  expect((await rig.run(rig.py(source))).value).toEqual(["2026-03-15", [1], 0]);
});

it("logs both streams, logging and children in order, and a traceback of only the user's frames", async () => {
  const source = `
    import logging, os, sys
    def step():
        print("one", end=" ")
        print("two", file=sys.stderr)
        os.system("echo three > /dev/stderr")
        logging.getLogger("mine").info("four")
        1 / 0`;
  const { log, error } = await rig.run(rig.py(source));
  expect(log).toMatch(
    /^one two\nthree\n.* INFO mine: four\nTraceback.*\n {2}File ".*steps_\d+.py", line 7, in step\n/,
  );
  expect(log.match(/File "/g)).toHaveLength(1);
  expect(error).toMatch(/^ZeroDivisionError: division by zero \(steps_\d+.py:7\)$/);
});
