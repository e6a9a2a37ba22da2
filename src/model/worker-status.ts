/** A `dagfleet worker`, as it describes itself. */
export interface WorkerStatus {
  readonly id: string;
  readonly host: string;
  readonly queues: readonly string[];
  readonly slots: number;
  readonly running: number;
  /** It takes no more tasks, and will stop when those that it has are done. */
  readonly isDraining: boolean;
}
