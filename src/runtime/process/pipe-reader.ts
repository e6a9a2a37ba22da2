import { readSync } from "node:fs";
import { type ConnectOpts, Socket, type SocketConstructorOpts } from "node:net";

const READ_BYTES = 64 * 1024;
/** More than a pipe can hold, so that a drain gets all that was written before it, yet ends under a flood. */
const DRAIN_BYTES = 1024 * 1024 + READ_BYTES;

/** Reads what is there from a descriptor that does not block. Gives 0 at the end, and undefined for not yet. */
export function readNow(fd: number, into: Buffer, length = into.length): number | undefined {
  try {
    return readSync(fd, into, 0, length, null);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
}

/** Hands on a pipe's bytes as they come, or at once on demand. They are valid only during the call. */
export class PipeReader {
  readonly #fd: number;
  readonly #socket: Socket;
  readonly #buffer = Buffer.allocUnsafe(READ_BYTES);
  readonly #onBytes: (bytes: Buffer) => void;

  /** Takes over `fd`, which must not block. */
  constructor(fd: number, onBytes: (bytes: Buffer) => void, onEnd?: () => void) {
    this.#fd = fd;
    this.#onBytes = onBytes;
    const callback = (length: number) => {
      onBytes(this.#buffer.subarray(0, length));
      return true;
    };
    const options: SocketConstructorOpts & ConnectOpts = {
      fd,
      writable: false,
      onread: { buffer: this.#buffer, callback },
    };
    this.#socket = new Socket(options).on("error", () => onEnd?.());
    if (onEnd) this.#socket.on("end", onEnd);
  }

  /** Hands on all that has been written so far, and says whether every writer has gone. Not from `onBytes`. */
  drain(): boolean {
    for (let total = 0; total < DRAIN_BYTES; ) {
      const length = this.#socket.destroyed ? 0 : readNow(this.#fd, this.#buffer);
      if (!length) return length === 0;
      this.#onBytes(this.#buffer.subarray(0, length));
      total += length;
    }
    return false;
  }

  close(): void {
    this.#socket.destroy();
  }
}
