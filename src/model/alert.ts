export interface Alert {
  readonly kind: "failed" | "late" | "missed";
  readonly dagId: string;
  /** The fleet's template, for a DAG in one. */
  readonly fleet?: string;
  readonly runId?: string;
  readonly reason: string;
}
