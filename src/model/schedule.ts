export type Schedule = { readonly kind: "manual" } | TimeSchedule | AssetSchedule;

export type TimeSchedule =
  | { readonly kind: "once" }
  | { readonly kind: "continuous" }
  | {
      readonly kind: "cron";
      readonly expressions: readonly string[];
      readonly timezone: string;
      /** Airflow 2's meaning: a run is dated by the start of the period that has just ended. */
      readonly dataIntervals: boolean;
      /** How far back a run's data interval reaches, when `dataIntervals` is off. */
      readonly interval?: Period;
    }
  | { readonly kind: "delta"; readonly every: Period; readonly dataIntervals: boolean }
  | { readonly kind: "events"; readonly times: readonly string[] }
  /** A timetable class that only Airflow can run. */
  | { readonly kind: "custom"; readonly type: string };

export interface AssetSchedule {
  readonly kind: "assets";
  readonly condition: AssetCondition;
  /** The DAG also runs at these times. */
  readonly time?: TimeSchedule;
}

/** An asset's URI, or a combination. */
export type AssetCondition =
  string | { readonly all: readonly AssetCondition[] } | { readonly any: readonly AssetCondition[] };

/** Months and days follow the calendar; seconds are elapsed time. */
export interface Period {
  readonly months?: number;
  readonly days?: number;
  readonly seconds?: number;
}

/** An ISO instant, or a time counted back from the last midnight, which keeps the DAG's version still. */
export type DateBound = string | { readonly secondsBeforeMidnight: number };
