import { isUtf8 } from "node:buffer";
import { UserError } from "../model/user-error.js";
import type { Resolved } from "../runtime/protocol.js";

const NEWLINE = 0x0a;

/** Follows a command's output, and keeps only its last line. */
export class LastLine {
  #pieces: Buffer[] = [];
  #bytes = 0;
  #isEnded = false;

  constructor(private readonly mostBytes: number) {}

  /** Gives the bytes back, for the log. */
  take(bytes: Buffer): Buffer {
    if (bytes.length === 0) return bytes;
    const start = bytes.subarray(0, -1).lastIndexOf(NEWLINE) + 1;
    if (start > 0 || this.#isEnded) [this.#pieces, this.#bytes] = [[], 0];
    this.#isEnded = bytes.at(-1) === NEWLINE;
    this.#bytes += bytes.length - start;
    if (this.#bytes > this.mostBytes) this.#pieces = [];
    else this.#pieces.push(Buffer.from(bytes.subarray(start)));
    return bytes;
  }

  /** Undefined when the line is too long. */
  text(): string | undefined {
    return this.#bytes > this.mostBytes ? undefined : escapedText(Buffer.concat(this.#pieces)).trimEnd();
  }
}

/** As Airflow has it, a byte that is not UTF-8 reads `\xff`, and so is not lost. */
function escapedText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = "";
  for (let at = 0; at < bytes.length; ) {
    const length = [1, 2, 3, 4].find((size) => isUtf8(bytes.subarray(at, at + size)));
    text += length ? bytes.toString("utf8", at, at + length) : `\\x${bytes.toString("hex", at, at + 1)}`;
    at += length ?? 1;
  }
  return text;
}

/** Turns output in the `output_encoding` into UTF-8, piece by piece. */
export async function toUtf8(encoding: Resolved | undefined): Promise<(bytes: Buffer) => Buffer> {
  if (typeof encoding !== "string" || /^utf[-_]?8$/i.test(encoding)) return (bytes) => bytes;
  const { TextDecoder, normalizeEncoding } = await import("@exodus/bytes/encoding.js");
  // Python also takes `latin-1` and `iso_8859_15`.
  const spellings = [encoding, encoding.replaceAll("_", "-"), encoding.replace(/[-_]/g, "")];
  const label = spellings.find((spelling) => normalizeEncoding(spelling));
  if (label === undefined) throw new UserError(`The output_encoding "${encoding}" is not known`);
  const decoder = new TextDecoder(label);
  return (bytes) => Buffer.from(decoder.decode(bytes, { stream: true }));
}
