import { readFileSync } from "node:fs";
import path from "node:path";
import { inRepo } from "../harness/paths.js";
import { run } from "../harness/processes.js";
import { count, type Measurement, type Scenario, type Side } from "../harness/scenario.js";
import { leadOver } from "../harness/targets.js";
import { sampleOf, timeCommand, wholeSeconds } from "../harness/usage.js";
import { airflowEnv, airflowPython, writeLoader } from "../sides/airflow-services.js";
import { dagfleet } from "../sides/dagfleet.js";
import { checkDagCount, writeShared } from "../workloads.js";

/** The whole of a process that fills a `DagBag`. `prepare` gives the folder, from a project that holds the YAML. */
function parsing(side: Side, source: string, prepare: (project: string) => Promise<string>): Measurement {
  return {
    side,
    size: [1000, 100],
    describe: (size) => `${count(size)} DAGs from ${source}`,
    repeats: 3,
    async measure({ folder, size }) {
      await writeShared("fleet", path.join(folder, "dags"), size);
      const listed = path.join(folder, "listed.json");
      const command = [
        await airflowPython(),
        inRepo("bench/peers/airflow_parse.py"),
        await prepare(folder),
        listed,
      ] as const;
      // One loader file makes all of dag-factory's DAGs, and must not run out of time.
      const env = { ...airflowEnv(folder), AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "600" };
      const timed = await timeCommand(command, { cwd: folder, env });
      checkDagCount(JSON.parse(readFileSync(listed, "utf8")), size);
      return sampleOf(timed, wholeSeconds, size);
    },
  };
}

const exported = parsing("dagfleet", "an export, in Airflow", async (project) => {
  await run(...dagfleet(project, "export", "airflow", "--out", "exported"));
  return path.join(project, "exported");
});

const throughFactory = parsing("airflow", "YAML, through dag-factory", async (project) => {
  writeLoader(path.join(project, "dags"));
  return path.join(project, "dags");
});

export default [
  {
    name: "export",
    title: "Parse an exported fleet in Airflow",
    unit: "s",
    measurements: [exported, throughFactory],
    targets: [leadOver(throughFactory)],
  },
] satisfies Scenario[];
