// Airflow as a service that holds a fleet and runs nothing.
import { appendFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startPostgres } from "../harness/postgres.js";
import { count, type Measurement, type Service, type Size, sizeOf } from "../harness/scenario.js";
import { idleCost } from "../harness/usage.js";
import { stopwatch } from "../harness/wait.js";
import { checkDagCount, writeShared } from "../workloads.js";
import { type Airflow, startAirflow, writeLoader } from "./airflow-services.js";

const FLEET: Size = [1000, 50];
/** Airflow's default, except in a smoke test. */
const PARSE_EVERY_SECONDS: Size = [30, 3];
const EDITS = 3;
const FIRST_DAG = "fleet_00000";

const airflowWithFleet: Service<Airflow> = {
  name: "Airflow with a fleet",
  async start({ folder, quick }) {
    const dags = path.join(folder, "dags");
    await writeShared("fleet", dags, sizeOf(FLEET, quick));
    writeLoader(dags);
    const airflow = await startAirflow(folder, await startPostgres(), {
      AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: String(sizeOf(PARSE_EVERY_SECONDS, quick)),
    });
    await airflow.untilLoaded(FIRST_DAG);
    checkDagCount(
      (await airflow.query("select dag_id from serialized_dag")).split("\n"),
      sizeOf(FLEET, quick),
    );
    return airflow;
  },
};

async function untilParsedAgain(airflow: Airflow): Promise<void> {
  const first = `from dag where dag_id = '${FIRST_DAG}'`;
  const last = await airflow.query(`select last_parsed_time ${first}`);
  await airflow.untilExists(`select ${first} and last_parsed_time > '${last}'`);
}

/** Taken from the end of one parse to the end of the next, since parsing is much of the cost. */
export const airflowIdle: Measurement<Airflow> = {
  side: "airflow",
  size: FLEET,
  describe: (size) => `${count(size)} DAGs`,
  repeats: 1,
  service: airflowWithFleet,
  async measure(_, airflow) {
    await untilParsedAgain(airflow);
    return idleCost(airflow.scheduler, airflow.others, untilParsedAgain(airflow));
  },
};

let dagsAdded = 0;

/** The wait depends on when the next parse is due, so the edits are spread evenly over one interval. */
export const airflowEditToLive: Measurement<Airflow> = {
  side: "airflow",
  size: FLEET,
  describe: (size) => `a DAG added to ${count(size)}`,
  repeats: 1,
  service: airflowWithFleet,
  measure({ quick }, airflow) {
    const file = path.join(airflow.dags, "fleet_000.yml");
    const [firstDag = ""] = readFileSync(file, "utf8").split("\n\n");
    const edits = Array.from({ length: EDITS }, async (_, i) => {
      await sleep((sizeOf(PARSE_EVERY_SECONDS, quick) * 1000 * (i + 0.5)) / EDITS);
      const dagId = `added_${dagsAdded++}`;
      appendFileSync(file, `\n${firstDag.replace(FIRST_DAG, dagId)}\n`);
      const elapsed = stopwatch();
      await airflow.untilLoaded(dagId);
      return { value: elapsed() };
    });
    return Promise.all(edits);
  },
};
