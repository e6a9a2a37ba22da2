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
      /** With no start date, the first run is for the time just past: always, or if it is this recent. */
      readonly runImmediately?: true | Period;
    }
  | {
      readonly kind: "delta";
      /** Longer than zero. */
      readonly every: Period;
      readonly dataIntervals: boolean;
      /** As for cron. */
      readonly interval?: Period;
    }
  | {
      readonly kind: "events";
      /** ISO instants, in any order. */
      readonly times: readonly string[];
      /** A manual run takes the latest event as its data interval. */
      readonly restrictToEvents?: true;
    }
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

/** Months and days follow the calendar in UTC, as in Airflow; seconds are elapsed time. */
export interface Period {
  readonly months?: number;
  readonly days?: number;
  readonly seconds?: number;
}

/** An ISO instant, or a time counted back from the last midnight, which keeps the DAG's version still. */
export type DateBound = string | { readonly secondsBeforeMidnight: number };
