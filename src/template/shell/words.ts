import { HOLE } from "../holes.js";
import {
  type Findings,
  Lost,
  type Quoting,
  type Rule,
  type Slot,
  UNKNOWN,
  VARIABLE_NAME,
  type Word,
} from "./findings.js";

/** `text` is a here-document or arithmetic, where quotes would be part of the value. */
type Mode = "bare" | "double" | "text";

const MAX_NESTING = 60;
const ENDS_WORD = " \t\n;&|()<>";
const AFTER_DOLLAR: Rule = { allows: "nothing", where: "after a $, where it would name a variable" };
const AFTER_BACKSLASH: Rule = { allows: "nothing", where: "after a backslash, which would change it" };
const IN_QUOTED_OPERAND: Rule = { allows: "phrase", where: 'inside "${…}"' };

export function newWord(): Word {
  return { text: "", uses: [] };
}

/** Reads words as bash does: quotes, escapes and expansions. What a command is, it leaves to a subclass. */
export abstract class WordReader {
  protected at = 0;

  constructor(
    protected readonly source: string,
    protected readonly findings: Findings,
    protected readonly backticks: number,
    protected nesting: number,
  ) {}

  /** Reads commands up to and with the `)` that closes them. */
  protected abstract commandsInParentheses(): void;
  /** Reads the commands that were between backticks. */
  protected abstract commandsIn(source: string): void;

  protected get next(): string {
    return this.source.charAt(this.at);
  }

  protected accept(text: string): boolean {
    if (!this.source.startsWith(text, this.at)) return false;
    this.at += text.length;
    return true;
  }

  protected take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.source)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }

  protected nested(read: () => void): void {
    if (++this.nesting > MAX_NESTING) throw new Lost();
    read();
    this.nesting -= 1;
  }

  protected hole(word: Word, quoting: Quoting): Slot {
    const slot = this.findings.slots[this.findings.placed++] as Slot;
    const last = word.uses.at(-1);
    const followsVariable = last && "variable" in last && last.at === word.text.length - 1;
    if (quoting === "double" && followsVariable) slot.prefix = '""';
    if (quoting === "raw" && followsVariable && this.source[this.at - 1] !== "}")
      slot.rules.set("nothing", AFTER_DOLLAR);
    // `$'` would open another kind of string.
    if (quoting === "bare" && this.source[this.at - 1] === "$") slot.prefix = '""';
    Object.assign(slot, { quoting, backticks: this.backticks });
    word.uses.push({ at: word.text.length, slot });
    word.text += slot.hole.text;
    this.at += 1;
    return slot;
  }

  /** Reads on to the end of a word. It may be empty. */
  protected word(word = newWord()): Word {
    const start = this.at;
    // Inside a pattern such as @(a|b), nothing ends the word.
    for (let open = 0; this.next !== ""; ) {
      const opensPattern =
        this.next === "(" &&
        (open > 0 || (this.at > start && "?*+@!".includes(this.source.charAt(this.at - 1))));
      if (this.take(/[<>]\(/y)) this.#substitution(word, () => this.commandsInParentheses());
      else if (open === 0 && !opensPattern && ENDS_WORD.includes(this.next)) break;
      else {
        open += opensPattern ? 1 : this.next === ")" ? -1 : 0;
        this.#part(word, "bare");
      }
    }
    const written = this.source.slice(start, this.at);
    if (/\{[-\d\0]+\.\.[-\d\0]/.test(written) && !/[$`<>]/.test(written + this.next))
      allowBare(word, /^-?\d+$/);
    return word;
  }

  /** Reads up to and with `closer`, where only `$`, backticks and backslashes are special. */
  protected expandingText(word: Word, mode: Mode, closer: string): void {
    while (closer === "" ? this.next !== "" : !this.accept(closer)) this.#part(word, mode);
  }

  /** One character, escape, value, quoted string or expansion. */
  #part(word: Word, mode: Mode): void {
    if (this.next === "") throw new Lost();
    if (this.next === HOLE) this.hole(word, mode === "text" ? "raw" : mode);
    else if (this.accept("\\")) this.#escape(word, mode);
    else if (this.accept("$")) this.nested(() => this.#dollar(word, mode));
    else if (this.accept("`")) this.#backticks(word, mode);
    else if (mode === "bare" && this.accept("'")) this.#singleQuoted(word, "single");
    else if (mode === "bare" && this.accept('"')) this.expandingText(word, "double", '"');
    else word.text += this.source.charAt(this.at++);
  }

  #escape(word: Word, mode: Mode): void {
    if (this.next === HOLE) {
      // In double quotes, a backslash before ordinary text is itself, as in "C:\dir".
      if (mode === "double" && this.backticks === 0) this.hole(word, mode).prefix = "\\";
      else this.hole(word, "raw").rules.set("nothing", AFTER_BACKSLASH);
    } else if (this.next !== "" && !this.accept("\n")) {
      const isEscape = mode === "bare" || '$`"\\'.includes(this.next);
      word.text += isEscape ? this.source.charAt(this.at++) : "\\";
    }
  }

  #singleQuoted(word: Word, quoting: "single" | "ansi"): void {
    while (!this.accept("'")) {
      const isEscaped = quoting === "ansi" && this.accept("\\");
      if (this.next === "") throw new Lost();
      if (this.next !== HOLE) word.text += this.source.charAt(this.at++);
      else if (isEscaped) this.hole(word, quoting).rules.set("nothing", AFTER_BACKSLASH);
      else this.hole(word, quoting);
    }
  }

  #dollar(word: Word, mode: Mode): void {
    if (this.next === HOLE) this.hole(word, "raw").rules.set("nothing", AFTER_DOLLAR);
    else if (this.accept("((")) word.text += this.arithmetic("))");
    else if (this.accept("[")) word.text += this.arithmetic("]");
    else if (this.accept("(")) this.#substitution(word, () => this.commandsInParentheses());
    else if (this.accept("{")) this.#parameter(word, mode);
    else if (mode === "bare" && this.accept("'")) this.#singleQuoted(word, "ansi");
    else if (mode !== "bare" || this.next !== '"') {
      const name = this.take(/[A-Za-z_]\w*|[\d@*#?$!-]/y);
      if (name) useVariable(word, name);
      else word.text += "$";
    }
  }

  #substitution(word: Word, read: () => void): void {
    const { slots, placed, printed } = this.findings;
    const firstPrinted = printed.length;
    this.nested(read);
    word.uses.push({
      at: word.text.length,
      inside: slots.slice(placed, this.findings.placed),
      printed: printed.splice(firstPrinted),
    });
    word.text += UNKNOWN;
  }

  /** Bash finds the closing backtick first, and reads the commands once it has taken out some backslashes. */
  #backticks(word: Word, mode: Mode): void {
    let inner = "";
    while (!this.accept("`")) {
      const isEscaped = this.accept("\\");
      if (this.next === "" || (isEscaped && this.next === HOLE)) throw new Lost();
      const dropsBackslash = "$`\\".includes(this.next) || (mode === "double" && this.next === '"');
      const character = this.source.charAt(this.at++);
      if (!isEscaped || character !== "\n")
        inner += isEscaped && !dropsBackslash ? `\\${character}` : character;
    }
    this.#substitution(word, () => this.commandsIn(inner));
  }

  /** Reads up to and with `closer`, and gives the text of the result. */
  protected arithmetic(closer: string, isKey = false): string {
    const word = newWord();
    for (let open = 0; open > 0 || !this.accept(closer); ) {
      open += "([".includes(this.next) ? 1 : ")]".includes(this.next) ? -1 : 0;
      // This was a subshell in a subshell after all.
      if (open < 0) throw new Lost();
      this.#part(word, this.next === "'" || this.next === '"' ? "bare" : "text");
    }
    if (isKey) this.findings.restrict(word, { allows: "plain", where: "in an array's key" });
    else this.findings.restrictArithmetic(word);
    return UNKNOWN;
  }

  protected subscriptOf(name: string): void {
    if (this.accept("[")) this.arithmetic("]", this.findings.associativeArrays.has(name));
  }

  /** What follows `${`. */
  #parameter(word: Word, mode: Mode): void {
    const sigil = this.take(/[#!](?=[\w@*\0])/y);
    const name = this.take(/\w+|[@*#?$!-]/y);
    if (this.next === HOLE) this.hole(word, "raw").rules.set("nothing", AFTER_DOLLAR);
    if (name === undefined) throw new Lost();
    if (sigil === "!" && this.next !== "[")
      for (const rule of VARIABLE_NAME) this.findings.restrictVariable(name, rule);
    this.subscriptOf(name);
    if (sigil === "#") word.text += UNKNOWN;
    else useVariable(word, name);
    if (this.accept("@P")) this.findings.restrictVariable(name, { allows: "plain", where: "in a prompt" });
    if (this.take(/:(?![-=?+])/y)) this.arithmetic("}");
    else this.#operand(word, name, mode);
  }

  #operand(word: Word, name: string, mode: Mode): void {
    const operator = this.take(/:?[-=?+]/y);
    const operand = newWord();
    const first = this.findings.placed;
    while (!this.accept("}")) {
      if (mode !== "bare") this.#quotedOperandPart(operand, mode);
      else if (this.take(/[<>]\(/y)) throw new Lost();
      else this.#part(operand, mode);
    }
    // Bash takes the inner quotes off such an operand, and then reads it again.
    if (mode !== "bare") this.findings.restrictSince(first, IN_QUOTED_OPERAND);
    if (operator?.endsWith("=")) this.findings.flow(name, operand);
    // The operand may be all that the expansion gives.
    for (const use of operand.uses) word.uses.push({ ...use, at: word.text.length - 1 });
  }

  #quotedOperandPart(operand: Word, mode: Mode): void {
    if (this.next === HOLE) this.hole(operand, mode === "double" ? "operand" : "raw");
    else if (this.accept('"')) this.expandingText(operand, "double", '"');
    else if (!this.take(/'[^'"}$`\\\0]*'|\\[^\0]/y)) {
      // What these mean here depends on the operator, and on bash's version.
      if (this.take(/['`\\]|\$['"]/y)) throw new Lost();
      this.#part(operand, mode);
    }
  }
}

function useVariable(word: Word, name: string): void {
  word.uses.push({ at: word.text.length, variable: name === "*" ? "@" : name });
  word.text += UNKNOWN;
}

export function allowBare(word: Word, pattern: RegExp): void {
  for (const use of word.uses) if ("slot" in use) use.slot.bareIf ??= pattern;
}
