/** Logs and large outputs. A name is a path that starts with `runFolderName` of its run. */
export interface RunFiles {
  /** Resolves once the file would survive a power cut. Each name is written once. */
  write(name: string, bytes: Buffer): Promise<void>;
  /** Throws if the file cannot be opened. Nothing more is added to one that has grown to `mostBytes`. */
  openLog(name: string, mostBytes: number): OpenLog;
  /** 0 for a file that was never written. */
  size(name: string): Promise<number>;
  /** The bytes from `start` up to `end`. None for a file that was never written. */
  read(name: string, start?: number, end?: number): AsyncIterable<Buffer>;
  removeRuns(runIds: readonly string[]): Promise<void>;
}

export interface OpenLog {
  /** What an earlier start of the same try wrote, where that can be told without waiting. */
  readonly sizeAtOpening: number;
  append(bytes: Buffer): void;
  /** Readers have all of it once this resolves. Never rejects. */
  close(): Promise<void> | undefined;
}

export const RUNS_FOLDER = "runs";

export function runFolderName(runId: string): string {
  return `${RUNS_FOLDER}/${runId}`;
}

export function runIdOf(name: string): string {
  return name.split("/")[1] as string;
}
