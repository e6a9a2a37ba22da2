import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../model/user-error.js";
import { PIECE_BYTES, type Piece } from "./pieces.js";
import type { OpenLog } from "./run-files.js";

/** How far a live log may be behind its task. */
const GATHER_MS = 500;
const BATCH_BYTES = 8 * PIECE_BYTES;

interface Spool {
  readonly name: string;
  readonly mostBytes: number;
  readonly fd: number;
  written: number;
  shipped: number;
  onShipped?: () => void;
}

/** Sends what all open logs have gained, in one write at a time. It waits on disk, so a flood takes no memory. */
export class LogShipper {
  private readonly behind = new Set<Spool>();
  private timer: NodeJS.Timeout | undefined;
  private isShipping = false;

  constructor(
    private readonly folder: string,
    private readonly append: (pieces: readonly Piece[]) => Promise<void>,
  ) {}

  open(name: string, mostBytes: number): OpenLog {
    const spool: Spool = { name, mostBytes, fd: this.namelessFile(), written: 0, shipped: 0 };
    return {
      sizeAtOpening: 0,
      append: (bytes) => {
        appendFileSync(spool.fd, bytes);
        spool.written += bytes.length;
        this.behind.add(spool);
        this.timer ??= setTimeout(() => this.ship(), GATHER_MS);
      },
      close: async () => {
        if (this.behind.has(spool)) {
          await new Promise<void>((resolve) => {
            spool.onShipped = resolve;
            setImmediate(() => this.ship());
          });
        }
        closeSync(spool.fd);
      },
    };
  }

  /** The system frees it even if this process is killed. */
  private namelessFile(): number {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const file = join(this.folder, randomUUID());
    const fd = openSync(file, "ax+", 0o600);
    unlinkSync(file);
    return fd;
  }

  private async ship(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isShipping) return;
    this.isShipping = true;
    do await this.shipBatch();
    while ([...this.behind].some(isUrgent));
    this.isShipping = false;
    if (this.behind.size > 0) this.timer ??= setTimeout(() => this.ship(), GATHER_MS);
  }

  private async shipBatch(): Promise<void> {
    const spools = this.nextBatch();
    if (spools.length === 0) return;
    try {
      await this.append(spools.map(takePiece));
    } catch (error) {
      // As on a full disk: a log that cannot be kept is no reason to stop its task.
      for (const spool of spools) spool.shipped = spool.written;
      console.error(`dagfleet: cannot write logs to the database (${messageOf(error)})`);
    }
    for (const spool of spools) {
      this.behind.delete(spool);
      // It goes to the back, so that a flood holds up no other log.
      if (spool.shipped < spool.written) this.behind.add(spool);
      else spool.onShipped?.();
    }
  }

  private nextBatch(): Spool[] {
    const byName = new Map<string, Spool>();
    let bytes = 0;
    for (const spool of this.behind) {
      if (bytes >= BATCH_BYTES) break;
      if (byName.has(spool.name)) continue;
      byName.set(spool.name, spool);
      bytes += Math.min(spool.written - spool.shipped, PIECE_BYTES);
    }
    return [...byName.values()];
  }
}

function isUrgent({ onShipped, written, shipped }: Spool): boolean {
  return onShipped !== undefined || written - shipped >= PIECE_BYTES;
}

function takePiece(spool: Spool): Piece {
  const bytes = Buffer.alloc(Math.min(spool.written - spool.shipped, PIECE_BYTES));
  readSync(spool.fd, bytes, 0, bytes.length, spool.shipped);
  spool.shipped += bytes.length;
  return { id: randomUUID(), name: spool.name, bytes, mostBytes: spool.mostBytes };
}
