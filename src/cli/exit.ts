export const EXIT = {
  fine: 0,
  /** A run failed, or errors were found. */
  failed: 1,
  couldNotStart: 2,
} as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];
