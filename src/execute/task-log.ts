import { type Limits, pastLimit } from "../model/limits.js";
import type { OpenLog, RunFiles } from "../store/run-files/run-files.js";
import { MaskedStream, type Masker } from "./masker.js";
import { type LogAddress, logName } from "./paths.js";

const TAIL_BYTES = 1024 * 1024;
const NOTICE_BYTES = 160;
const NEWLINE = 0x0a;

/**
 * One try's log. Every byte of every log passes through `write`, and is masked first. Past the limit only the latest bytes are
 * kept, in memory, and they follow a notice when the log is closed.
 */
export class TaskLog {
  #file: OpenLog | undefined;
  #isBroken = false;
  #isReopened = false;
  #endsLine = true;
  #headRoom = 0;
  #tailRoom = 0;
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #dropped = 0;
  readonly #masked: MaskedStream;

  constructor(
    private readonly files: RunFiles,
    private readonly address: LogAddress,
    private readonly limits: Limits,
    masker: Masker,
  ) {
    this.#masked = new MaskedStream(masker);
  }

  write(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.#endsLine = bytes.at(-1) === NEWLINE;
    this.#append(this.#masked.take(bytes));
  }

  #append(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.#onDisk((file) => {
      const head = bytes.subarray(0, this.#headRoom);
      this.#headRoom -= head.length;
      if (head.length > 0) file.append(head);
      if (head.length < bytes.length) this.#keep(bytes.subarray(head.length));
    });
  }

  /** A line of dagfleet's own. */
  note(text: string): void {
    this.write(Buffer.from(`${this.#endsLine ? "" : "\n"}[dagfleet] ${text}\n`));
  }

  /** Readers have all of it once this resolves. */
  close(): Promise<void> | undefined {
    this.#append(this.#masked.end());
    const file = this.#file;
    if (file === undefined) return;
    if (this.#tailBytes > 0) this.#onDisk(() => file.append(this.#ending()));
    this.#file = undefined;
    this.#isBroken = true;
    return file.close();
  }

  /** A log that cannot be written, as on a full disk, is no reason to stop its task or the worker. */
  #onDisk(action: (file: OpenLog) => void): void {
    if (this.#isBroken) return;
    try {
      action(this.#file ?? this.#open());
    } catch (error) {
      this.#isBroken = true;
      const { code } = error as NodeJS.ErrnoException;
      console.error(`dagfleet: cannot write ${logName(this.address)} (${code})`);
    }
  }

  #open(): OpenLog {
    this.#file = this.files.openLog(logName(this.address), this.limits.log_bytes);
    const size = this.#file.sizeAtOpening;
    const room = Math.max(0, this.limits.log_bytes - size);
    this.#isReopened = size > 0;
    this.#tailRoom = Math.min(room, TAIL_BYTES, Math.floor(this.limits.log_bytes / 2));
    this.#headRoom = room - this.#tailRoom;
    return this.#file;
  }

  #keep(bytes: Buffer): void {
    this.#tail.push(Buffer.from(bytes));
    this.#tailBytes += bytes.length;
    if (this.#tailBytes > 2 * this.#tailRoom) this.#trimTail(this.#tailRoom);
  }

  #trimTail(size: number): void {
    const dropped = Math.max(0, this.#tailBytes - size);
    this.#tail = [Buffer.concat(this.#tail).subarray(dropped)];
    this.#tailBytes -= dropped;
    this.#dropped += dropped;
  }

  #ending(): Buffer {
    if (this.#dropped === 0 && this.#tailBytes <= this.#tailRoom) return Buffer.concat(this.#tail);
    // An earlier start of this try has filled the log, and said so.
    if (this.#tailRoom < NOTICE_BYTES && this.#isReopened) return Buffer.alloc(0);
    this.#trimTail(Math.max(0, this.#tailRoom - NOTICE_BYTES));
    const finding = `${this.#dropped.toLocaleString("en-US")} bytes are left out here`;
    const notice = `\n[dagfleet] ${pastLimit(finding, "log_bytes", this.limits)}\n`;
    return Buffer.concat([Buffer.from(notice), ...this.#tail]);
  }
}
