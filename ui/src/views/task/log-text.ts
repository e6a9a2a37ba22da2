import ansiRegex from "ansi-regex";

const ESCAPES = ansiRegex();
/** A longer line is cut into several, so that no row is too large to draw. */
const LONGEST_LINE = 4000;
/** Browsers cannot scroll an element of many more rows. */
const MOST_LINES = 500_000;
const MOST_CHARACTERS = 32_000_000;

/** As a terminal would leave it: with no colour codes, and of a progress bar only its last state. */
function shown(line: string): string {
  const text = line.replace(ESCAPES, "").replace(/\r+$/, "");
  return text.slice(text.lastIndexOf("\r") + 1);
}

/** A log's lines, as its bytes arrive. It grows in place, since a copy for each chunk would be too slow. */
export class LogText {
  private readonly decoder = new TextDecoder();
  private ended: string[] = [];
  private open = "";
  private characters = 0;
  /** How many of the first lines have been let go. */
  dropped = 0;

  get count(): number {
    return this.ended.length + (this.open === "" ? 0 : 1);
  }

  line(index: number): string {
    return this.ended[index] ?? shown(this.open);
  }

  add(bytes: Uint8Array): void {
    const lines = (this.open + this.decoder.decode(bytes, { stream: true })).split("\n");
    this.open = lines.pop() ?? "";
    if (this.open.length > LONGEST_LINE)
      this.open = this.open.slice(this.open.lastIndexOf("\r", this.open.length - 2) + 1);
    if (this.open.length > LONGEST_LINE) {
      const whole = this.open.length - (this.open.length % LONGEST_LINE);
      lines.push(this.open.slice(0, whole));
      this.open = this.open.slice(whole);
    }
    for (const line of lines.map(shown)) {
      for (let at = 0; at === 0 || at < line.length; at += LONGEST_LINE)
        this.ended.push(line.slice(at, at + LONGEST_LINE));
      this.characters += line.length;
    }
    while (this.ended.length > MOST_LINES || this.characters > MOST_CHARACTERS) this.dropOldest();
  }

  /** The indexes of the lines that hold the words, in any letter case. */
  search(words: string): number[] {
    const pattern = patternOf(words);
    const found: number[] = [];
    for (let index = 0; index < this.count; index++) if (pattern.test(this.line(index))) found.push(index);
    return found;
  }

  private dropOldest(): void {
    const gone = this.ended.splice(0, Math.ceil(this.ended.length / 4));
    this.dropped += gone.length;
    for (const line of gone) this.characters -= line.length;
  }
}

/** Matches the words as text. Its group makes `split` keep them. */
export function patternOf(words: string): RegExp {
  return new RegExp(`(${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
}
