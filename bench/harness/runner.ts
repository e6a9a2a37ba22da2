import { type Measurement, type Sample, type Scenario, type Side, type Summary, sizeOf } from "./scenario.js";
import { inScope } from "./scope.js";
import { stopwatch } from "./wait.js";

const DEFAULT_REPEATS = 3;

export interface Plan {
  readonly scenarios: readonly Scenario[];
  readonly sides: readonly Side[];
  readonly quick: boolean;
  readonly repeat?: number;
}

export type Outcomes = Map<Measurement, Summary | Error>;

/** Takes one measurement at a time, with no server up but its own. One that fails does not stop the rest. */
export async function measureAll(plan: Plan, log: (line: string) => void): Promise<Outcomes> {
  const listed = new Set(plan.scenarios.flatMap(({ measurements }) => measurements));
  const wanted = [...listed].filter(({ side }) => plan.sides.includes(side));
  const outcomes: Outcomes = new Map();
  for (const service of new Set([undefined, ...wanted.map((measurement) => measurement.service)])) {
    const users = wanted.filter((measurement) => measurement.service === service);
    await inScope(async (folder) => {
      if (service) log(`Starting ${service.name}`);
      const running = await service?.start({ folder, quick: plan.quick });
      for (const measurement of users) {
        const elapsed = stopwatch();
        const outcome = await repeat(measurement, running, plan).catch(asError);
        outcomes.set(measurement, outcome);
        const work = measurement.describe(sizeOf(measurement.size, plan.quick));
        const ending =
          outcome instanceof Error ? `failed: ${outcome.message}` : `took ${elapsed().toFixed(0)} s`;
        log(`${labelOf(measurement)}: ${work}: ${ending}`);
      }
    }).catch((error: unknown) => {
      log(`${service?.name} did not start: ${asError(error).message}`);
      for (const measurement of users) outcomes.set(measurement, asError(error));
    });
  }
  return outcomes;
}

async function repeat(measurement: Measurement, running: unknown, plan: Plan): Promise<Summary> {
  const { quick } = plan;
  const size = sizeOf(measurement.size, quick);
  const samples: Sample[] = [];
  for (let left = plan.repeat ?? (quick ? 1 : (measurement.repeats ?? DEFAULT_REPEATS)); left > 0; left--) {
    samples.push(
      ...[await inScope((folder) => measurement.measure({ folder, quick, size }, running))].flat(),
    );
  }
  const values = samples.map(({ value }) => value);
  const highest = (key: "mainMb" | "totalMb"): number | undefined =>
    Math.max(...samples.map((sample) => sample[key] ?? 0)) || undefined;
  return { median: median(values), samples: values, mainMb: highest("mainMb"), totalMb: highest("totalMb") };
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (Number(sorted[Math.floor(middle)]) + Number(sorted[Math.ceil(middle)])) / 2;
}

const asError = (error: unknown): Error => (error instanceof Error ? error : new Error(String(error)));

const SIDE_NAMES = { dagfleet: "dagfleet", airflow: "Airflow", prefect: "Prefect", floor: "Floor" };

export function labelOf({ side, variant }: Measurement): string {
  return variant ? `${SIDE_NAMES[side]}, ${variant}` : SIDE_NAMES[side];
}
