/**
 * Messages that share a pipe with log output. A frame is a mark, a flag, a piece of JSON and a newline,
 * and is small enough for the kernel to write in one piece whoever else is writing.
 */
const ATOMIC_BYTES = process.platform === "linux" ? 4096 : 512;
const [WHOLE, FIRST, MIDDLE, LAST] = ["=", "<", "+", ">"];
const NEWLINE = 0x0a;

/** The control characters keep a task that prints its own command line from printing the mark. */
function markOf(nonce: string): string {
  return `\x1e\x1f${nonce}`;
}

export function framesOf(nonce: string, json: string): (string | Buffer)[] {
  const mark = markOf(nonce);
  const room = ATOMIC_BYTES - mark.length - 2;
  if (json.length * 3 <= room) return [`${mark}${WHOLE}${json}\n`];
  const bytes = Buffer.from(json);
  const frames: Buffer[] = [];
  for (let start = 0; start < bytes.length; start += room) {
    const isLast = start + room >= bytes.length;
    const flag = start === 0 ? (isLast ? WHOLE : FIRST) : isLast ? LAST : MIDDLE;
    frames.push(
      Buffer.concat([Buffer.from(mark + flag), bytes.subarray(start, start + room), Buffer.of(NEWLINE)]),
    );
  }
  return frames;
}

export interface FrameListener {
  output(bytes: Buffer): void;
  message(json: string): void;
}

export class FrameReader {
  readonly #mark: Buffer;
  readonly #listener: FrameListener;
  /** The end of the last read, when it is or may be the start of a frame. */
  #held: Buffer | undefined;
  #pieces: Buffer[] = [];

  constructor(nonce: string, listener: FrameListener) {
    this.#mark = Buffer.from(markOf(nonce));
    this.#listener = listener;
  }

  /** Keeps no reference to `read`. */
  take(read: Buffer): void {
    const bytes = this.#held ? Buffer.concat([this.#held, read]) : read;
    this.#held = undefined;
    let position = 0;
    while (position < bytes.length) {
      const found = bytes.indexOf(this.#mark, position);
      const start = found >= 0 ? found : this.#partialMarkAt(bytes, position);
      if (start > position) this.#listener.output(bytes.subarray(position, start));
      const end = found >= 0 ? bytes.indexOf(NEWLINE, start) : -1;
      if (end < 0) {
        if (start < bytes.length) this.#held = Buffer.from(bytes.subarray(start));
        return;
      }
      this.#frame(bytes, start + this.#mark.length, end);
      position = end + 1;
    }
  }

  #partialMarkAt(bytes: Buffer, from: number): number {
    for (let start = Math.max(from, bytes.length - this.#mark.length + 1); start < bytes.length; start++) {
      if (bytes[start] !== this.#mark[0]) continue;
      if (this.#mark.compare(bytes, start, bytes.length, 0, bytes.length - start) === 0) return start;
    }
    return bytes.length;
  }

  #frame(bytes: Buffer, flagAt: number, end: number): void {
    const flag = String.fromCharCode(bytes[flagAt] ?? 0);
    if (flag === WHOLE) {
      this.#listener.message(bytes.toString("utf8", flagAt + 1, end));
      return;
    }
    if (flag === FIRST) this.#pieces = [];
    this.#pieces.push(Buffer.from(bytes.subarray(flagAt + 1, end)));
    if (flag === LAST) this.#listener.message(Buffer.concat(this.#pieces.splice(0)).toString());
  }
}
