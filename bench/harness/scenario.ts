export const SIDES = ["dagfleet", "airflow", "prefect", "floor"] as const;
export type Side = (typeof SIDES)[number];

/** One piece of work, measured in one unit on each side. */
export interface Scenario {
  /** What is typed on the command line. */
  readonly name: string;
  readonly title: string;
  /** More is better in a rate, which ends in `/s`, and less in any other unit. */
  readonly unit: string;
  /** dagfleet's comes first. One that several scenarios list is taken once. */
  readonly measurements: readonly Measurement[];
  readonly targets?: readonly Target[];
}

export interface Measurement<Running = unknown> {
  readonly side: Side;
  /** Sets it apart from the side's other ways of doing the work. */
  readonly variant?: string;
  /** The size of the work, in a full run and under `--quick`. */
  readonly size: Size;
  describe(size: number): string;
  /** Fewer repeats than the default, for one that takes long. */
  readonly repeats?: number;
  /** Up for all the measurements that name it, and for no other. */
  readonly service?: Service<Running>;
  /** Throws when the side's results are wrong. */
  measure(trial: Trial, service: Running): Promise<Sample | Sample[]>;
}

export type Size = readonly [full: number, quick: number];

export interface Service<Running> {
  readonly name: string;
  start(place: Place): Promise<Running>;
}

/** The folder is empty. Afterwards it is removed, and every process that was started meanwhile is ended. */
export interface Place {
  readonly folder: string;
  readonly quick: boolean;
}

export interface Trial extends Place {
  readonly size: number;
}

export interface Memory {
  /** Peak resident size of the process that coordinates the work. */
  readonly mainMb?: number;
  /** The highest reading of the proportional size of all the side's processes together. */
  readonly totalMb?: number;
}

export interface Sample extends Memory {
  readonly value: number;
}

export interface Summary extends Memory {
  readonly median: number;
  readonly samples: readonly number[];
}

export interface Target {
  /** The measurement in whose row it is shown. */
  readonly on: Measurement;
  /** Undefined when something that it needs was not measured. */
  judge(row: Summary & { readonly lead?: number }, summaryOf: SummaryOf): Verdict | undefined;
}

export type SummaryOf = (measurement: Measurement) => Summary | undefined;

export interface Verdict {
  readonly target: string;
  readonly met: boolean;
}

export const sizeOf = ([full, reduced]: Size, quick: boolean): number => (quick ? reduced : full);

export const count = (n: number): string => n.toLocaleString("en-US");
