import type { Dag } from "../../model/dag.js";
import { DAG_DEFAULTS } from "../keys/dag.js";
import type { Fields } from "../keys/fields.js";
import { writtenAs } from "../keys/spelling.js";
import { readBoolean, readInteger } from "../read/basic.js";
import { readDate } from "../read/time.js";
import { readZone } from "../read/zone.js";
import type { Pass } from "../scope.js";
import { givenField } from "./operator.js";
import { readSchedule } from "./schedule.js";
import type { SettingValues } from "./settings.js";

type Timing = Pick<Dag, "schedule" | "startDate" | "endDate" | "catchup" | "maxActiveRuns">;

export function readDagZone(dag: Fields, defaultArgs: Fields): string {
  return readZone(dag.get("timezone")) ?? readZone(defaultArgs.get("timezone")) ?? DAG_DEFAULTS.timezone;
}

/** When the DAG runs. Dates that only `default_args` give are the DAG's too. */
export function readTiming(
  dag: Fields,
  defaultArgs: Fields,
  timezone: string,
  inherited: SettingValues,
  pass: Pass,
): Timing {
  const schedule = readSchedule(dag.get("schedule"), timezone);
  const startDate = readDate(dag.get("start_date"), timezone) ?? inherited.startDate;
  const endDate = readDate(dag.get("end_date"), timezone) ?? inherited.endDate;
  const catchup = readBoolean(dag.get("catchup")) ?? false;
  const maxActiveRuns = readInteger(dag.get("max_active_runs"), 1);

  const start = givenField(dag, "start_date") ?? givenField(defaultArgs, "start_date");
  const [end, catchupField] = [
    givenField(dag, "end_date") ?? givenField(defaultArgs, "end_date"),
    dag.get("catchup"),
  ];
  if (catchup && catchupField && !start && schedule.kind !== "manual" && schedule.kind !== "assets") {
    pass.error(catchupField.key, '"catchup" needs a "start_date" to catch up from.');
  }
  if (end && typeof startDate === "string" && typeof endDate === "string" && endDate < startDate) {
    pass.warning(end.value, '"end_date" is before "start_date", so no run is ever scheduled.');
  }
  const runs = dag.get("max_active_runs");
  const isContinuous = schedule.kind === "continuous";
  if (isContinuous && runs && (maxActiveRuns ?? 1) > 1)
    pass.error(runs.value, "A continuous DAG has one run at a time.");
  if (timezone !== DAG_DEFAULTS.timezone) noteZone(dag, defaultArgs, pass);
  if (!dag.has("schedule")) noteMissingSchedule(dag, defaultArgs, pass);
  return {
    schedule,
    startDate,
    endDate,
    catchup,
    maxActiveRuns: maxActiveRuns ?? (isContinuous ? 1 : DAG_DEFAULTS.maxActiveRuns),
  };
}

/** There, the zone is that of the start date, which takes only the `timezone` that stands beside it. */
function noteZone(dag: Fields, defaultArgs: Fields, pass: Pass): void {
  const holder = [dag, defaultArgs].find((fields) => givenField(fields, "start_date"));
  const ours = givenField(dag, "timezone") ?? givenField(defaultArgs, "timezone");
  if (!ours || readZone(holder?.get("timezone")) === readZone(ours)) return;
  pass.differs(
    ours.key,
    'This zone is honoured, but dag-factory uses only a "timezone" beside the "start_date".',
  );
}

function noteMissingSchedule(dag: Fields, defaultArgs: Fields, pass: Pass): void {
  const old = [...dag.values(), ...defaultArgs.values()].find(({ key }) => writtenAs(key).endsWith("_sec"));
  if (old)
    pass.differs(
      old.key,
      "With no schedule this DAG runs only when triggered, but on Airflow 2 it ran daily.",
    );
}
