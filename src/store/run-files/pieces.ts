import { setTimeout as sleep } from "node:timers/promises";

export const PIECE_BYTES = 1024 * 1024;
const PATIENCE_MS = 60_000;
const RETRY_AFTER_MS = 500;

/** The next bytes of a file. */
export interface Piece {
  readonly id: string;
  readonly name: string;
  readonly bytes: Buffer;
  /** The piece is dropped if the file is this large already. */
  readonly mostBytes?: number;
}

/** Repeats a write for as long as a database takes to restart. */
export async function persistently(write: () => Promise<void>): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(RETRY_AFTER_MS)) {
    try {
      return await write();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
  }
}
