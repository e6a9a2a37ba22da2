import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it, vi } from "vitest";
import { sharedRig } from "../support/executor-rig.js";

const python = process.env.AIRFLOW_PYTHON;
if (!python) throw new Error("Set AIRFLOW_PYTHON to an interpreter that has Airflow 2 or 3");

const airflowHome = mkdtempSync(join(tmpdir(), "airflow-home-"));
afterAll(() => rmSync(airflowHome, { recursive: true }));
vi.stubEnv("AIRFLOW_HOME", airflowHome);
const rig = sharedRig({ python });

const IMPORTS = `
  import logging, airflow, pendulum
  from airflow.exceptions import AirflowFailException, AirflowSkipException, AirflowTaskTimeout
  from airflow.models import Variable as Older
  if airflow.__version__ < "3":
      from airflow.decorators import task
      from airflow.operators.python import get_current_context
      from airflow.sensors.base import PokeReturnValue
      Variable = Older
  else:
      from airflow.sdk import PokeReturnValue, Variable, get_current_context, task
  @task
  def step(act=None, logical_date=None):
      if act == "skip": raise AirflowSkipException("why")
      if act == "fail": raise AirflowFailException("why")
      if act == "poke": return PokeReturnValue(True, 7)
      if act == "hang":
          try: __import__("time").sleep(600)
          except AirflowTaskTimeout: print("tidied"); raise
      logging.getLogger(__name__).info("logged")
      Variable.set("sizes", [1], serialize_json=True)
      return [get_current_context()["ds"], Older.get("sizes", deserialize_json=True), Older.get("no", default_var=0),
          isinstance(logical_date, pendulum.DateTime), logical_date, pendulum.duration(days=1, seconds=2)]`;
const settings = rig.py(IMPORTS);
const acting = (act, more = {}, options?) =>
  rig.run({ ...settings, args: { op_kwargs: { act } }, ...more }, options);

it("has real Airflow's context and variables talk to dagfleet, before and after it is preloaded", async () => {
  for (let count = 0; count < 3; count++) {
    expect(await acting(null)).toMatchObject({
      value: ["2026-03-15", [1], 0, true, { v: "2026-03-15T00:00:00+00:00" }, { v: [1, 2, 0] }],
      log: expect.stringContaining("logged"),
    });
  }
});

it("obeys real Airflow's exceptions and poke results", async () => {
  expect(await acting("skip")).toMatchObject({ kind: "skipped", reason: "why" });
  expect(await acting("fail")).toMatchObject({ kind: "failed", final: true });
  expect((await acting("poke", { operator: "sensor" })).value).toBe(7);
  expect((await acting("hang", {}, { attempt: { timeoutSeconds: 1 } })).log).toContain("tidied");
});
