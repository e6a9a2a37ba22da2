import type { Conditions } from "../harness/machine.js";
import { labelOf, type Outcomes } from "../harness/runner.js";
import {
  type Scenario,
  type Side,
  type Summary,
  type SummaryOf,
  sizeOf,
  type Verdict,
} from "../harness/scenario.js";

/** A scenario as measured in one run. A list of these is the JSON report. */
export interface Result extends Pick<Scenario, "name" | "title" | "unit"> {
  readonly conditions: Conditions;
  readonly rows: readonly Row[];
}

export type Row = { readonly side: Side; readonly label: string; readonly work: string } & (
  | Figures
  | { readonly error: string }
);

export interface Figures extends Summary {
  /** In a peer's row: how many times better dagfleet's median is. Below 1, the peer wins. */
  readonly lead?: number;
  readonly verdicts: readonly Verdict[];
}

export function resultOf(
  scenario: Scenario,
  outcomes: Outcomes,
  quick: boolean,
  conditions: Conditions,
): Result {
  const { name, title, unit, measurements } = scenario;
  const summaryOf: SummaryOf = (measurement) => {
    const outcome = outcomes.get(measurement);
    return outcome instanceof Error ? undefined : outcome;
  };
  const first = measurements.find(({ side }) => side === "dagfleet");
  const ours = first && summaryOf(first)?.median;
  // The targets are set for the full sizes.
  const targets = quick ? [] : (scenario.targets ?? []);

  const rows = measurements.flatMap((measurement): Row[] => {
    const outcome = outcomes.get(measurement);
    if (!outcome) return [];
    const { side } = measurement;
    const head = {
      side,
      label: labelOf(measurement),
      work: measurement.describe(sizeOf(measurement.size, quick)),
    };
    if (outcome instanceof Error) return [{ ...head, error: outcome.message }];
    const lead = side === "dagfleet" || ours === undefined ? undefined : leadOf(ours, outcome.median, unit);
    const figures = { ...outcome, lead };
    const verdicts = targets.flatMap(
      (target) => (target.on === measurement && target.judge(figures, summaryOf)) || [],
    );
    return [{ ...head, ...figures, verdicts }];
  });
  return { name, title, unit, conditions, rows };
}

/** A cost too small to measure gives no ratio. */
function leadOf(ours: number, theirs: number, unit: string): number | undefined {
  if (ours === 0 || theirs === 0) return undefined;
  return unit.endsWith("/s") ? ours / theirs : theirs / ours;
}

export const hasFailure = ({ rows }: Result): boolean => rows.some((row) => "error" in row);

/** Fresh results replace their scenario whole, so that every ratio comes from one run. A failed one does not. */
export function mergeResults(
  kept: readonly Result[],
  fresh: readonly Result[],
  order: readonly string[],
): Result[] {
  const all = [...kept, ...fresh.filter((result) => !hasFailure(result))];
  return order.flatMap((name) => all.findLast((result) => result.name === name) ?? []);
}

export function rounded(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}
