import { HOLE } from "../holes.js";
import { judgeAssignment, judgeConditional } from "./builtins.js";
import { judgeCommand } from "./commands.js";
import { type Findings, INPUT, Lost, type Rule, type Word } from "./findings.js";
import { allowBare, newWord, WordReader } from "./words.js";

interface HereDocument {
  readonly delimiter: string;
  readonly expands: boolean;
  readonly dropsTabs: boolean;
}

const BLANKS = /(?:[ \t]|\\\n){1,999}/y;
const KEYWORD =
  /(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|time(?: +-p)?|coproc|\[\[|[{}!])(?![^ \t\n;&|()<>])/y;
const CLOSERS = new Map(
  Object.entries({ if: "fi", for: "done", select: "done", while: "done", until: "done", "{": "}" }),
);
const REDIRECTION = /(?:\d+|\{\w+\})?(?:<<<|<<-?|[<>]&|<>|>>|>\||[<>](?!\())|&>>?/y;
const TAKES_ASSIGNMENTS = /^(?:declare|typeset|local|export|readonly)$/;
const SIMPLE_WORD = /^[\w./:=@%+,\0-]+$/;
const IN_HERE_DOCUMENT: Rule = { allows: "plain", where: "in a here-document" };

export function scanScript(source: string, findings: Findings): void {
  // A line break in the middle of an operator.
  if (/\$\\\n|[<>(]\\\n[<>(&-]/.test(source)) throw new Lost();
  new Script(source, findings, 0, 0).commands("");
}

/** Follows bash's grammar just far enough to know each word's part in its command. */
class Script extends WordReader {
  #pending: HereDocument[] = [];

  protected commandsInParentheses(): void {
    const outer = this.#pending;
    this.#pending = [];
    this.commands(")");
    if (this.#pending.length > 0) throw new Lost();
    this.#pending = outer;
  }

  protected commandsIn(source: string): void {
    new Script(source, this.findings, this.backticks + 1, this.nesting).commands("");
  }

  /** Reads up to and with `closer`, and gives what ended the commands. An empty closer is the end of the text. */
  commands(closer: string): string {
    const { printed } = this.findings;
    let pipelineStart = printed.length;
    let isPiped = false;
    for (;;) {
      this.#skipLines();
      if (this.take(/\|(?!\|)&?/y)) {
        for (const word of printed.slice(pipelineStart)) this.findings.flow(INPUT, word);
        pipelineStart = printed.length;
        isPiped = true;
        continue;
      }
      const keyword = this.take(/;;&?|;&|\)|$/y) ?? this.take(KEYWORD);
      if (keyword === closer || (closer === "esac" && keyword?.startsWith(";"))) return keyword;
      if (keyword === undefined && this.take(/;|&(?!>)|\|\|/y)) continue;
      // A redirection after `done` or `}` belongs to what came before.
      if (!this.#sees(REDIRECTION)) pipelineStart = printed.length;
      if (keyword !== undefined) this.nested(() => this.#compound(keyword));
      else if (this.accept("((")) this.arithmetic("))");
      else if (this.accept("(")) this.nested(() => this.commands(")"));
      else this.#simpleCommand(isPiped);
      isPiped = false;
    }
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.source);
  }

  #skipBlanks(): void {
    while (this.take(BLANKS));
    if (this.next !== "#") return;
    while (this.at < this.source.length && this.source[this.at] !== "\n") {
      if (this.source[this.at] === HOLE) this.hole(newWord(), "comment");
      else this.at += 1;
    }
  }

  #skipLines(): void {
    for (this.#skipBlanks(); this.accept("\n"); this.#skipBlanks()) {
      for (const document of this.#pending.splice(0)) this.#hereDocument(document);
    }
  }

  #requiredWord(): Word {
    this.#skipBlanks();
    const start = this.at;
    const word = this.word();
    if (this.at === start) throw new Lost();
    return word;
  }

  #compound(keyword: string): void {
    if (/^(?:[;)}]|fi|done|esac|$)/.test(keyword)) throw new Lost();
    if (keyword === "case") this.#case();
    if (keyword === "[[") this.#conditional();
    if (keyword === "function") this.#defineFunction(this.#requiredWord());
    if (keyword === "for" || keyword === "select") this.#loopHead();
    const closer = CLOSERS.get(keyword);
    if (closer) this.commands(closer);
  }

  #defineFunction({ text }: Word): void {
    this.take(/[ \t]*\([ \t]*\)/y);
    for (const position of "@123456789") this.findings.flowBetween(`${text} ${position}`, position);
  }

  #loopHead(): void {
    this.#skipBlanks();
    if (this.accept("((")) this.arithmetic("))");
    else this.#loopList();
  }

  #loopList(): void {
    const name = this.take(/\w+(?![^ \t\n;])/y);
    if (!name) throw new Lost();
    this.#skipLines();
    const hasList = this.take(/in(?![^ \t\n;])/y) !== undefined;
    if (!hasList) this.findings.flowBetween("@", name);
    for (this.#skipBlanks(); hasList && this.next !== ";" && this.next !== "\n"; this.#skipBlanks()) {
      this.findings.flow(name, this.#requiredWord());
    }
  }

  #case(): void {
    this.#requiredWord();
    this.#skipLines();
    if (!this.accept("in")) throw new Lost();
    do {
      this.#skipLines();
      if (this.take(/esac(?![^ \t\n;&|()<>])/y)) return;
      this.accept("(");
      do this.#requiredWord();
      while (this.take(/[ \t]*\|/y));
      if (!this.take(/[ \t]*\)/y)) throw new Lost();
    } while (this.commands("esac") !== "esac");
  }

  #conditional(): void {
    const words: Word[] = [];
    for (;;) {
      while (
        this.take(BLANKS) ??
        this.take(/[&|()]|[<>](?!\()/y) ??
        (this.#pending.length === 0 && this.accept("\n"))
      );
      if (this.take(/\]\](?![^ \t\n;&|()<>])/y)) break;
      // It starts a comment, unless it is in a regular expression.
      if (this.next === "#") throw new Lost();
      words.push(this.#requiredWord());
    }
    judgeConditional(words, this.findings);
  }

  #simpleCommand(isPiped: boolean): void {
    const words: Word[] = [];
    let isFed = isPiped;
    for (this.#skipBlanks(); ; this.#skipBlanks()) {
      const redirection = this.take(REDIRECTION);
      isFed ||= redirection?.includes("<") ?? false;
      if (redirection) this.#redirect(redirection);
      else if (words.length === 1 && this.#sees(/\([ \t]*\)/y)) {
        this.#defineFunction(words[0] as Word);
        return;
      } else if (this.next === "(") throw new Lost();
      else if (this.#sees(/[\n;&|)]|$/y)) break;
      else this.#commandWord(words);
    }
    judgeCommand(words, this.findings, isFed);
  }

  #commandWord(words: Word[]): void {
    const start = this.at;
    const mayAssign = words.length === 0 || TAKES_ASSIGNMENTS.test(words[0]?.text ?? "");
    const isAssignment = mayAssign && this.#sees(/[A-Za-z_][\w\0]*(?:\[|\+?=)/y);
    const word = isAssignment ? this.#assignment(words) : this.word();
    const written = this.source.slice(start, this.at);
    // A keyword or an assignment may be broken across lines.
    if (words.length === 0 && /^[\w[{}!]*\\\n/.test(written)) throw new Lost();
    // Digits right before `>` would name a file descriptor.
    if (words.length > 0 && SIMPLE_WORD.test(written) && !this.#sees(/[<>\\]/y))
      allowBare(word, /^[\w./:@+,-]+$/);
    if (words.length === 0 && isAssignment) judgeAssignment(word, this.findings);
    else words.push(word);
  }

  #assignment(before: readonly Word[]): Word {
    const word = newWord();
    while (this.#sees(/[\w\0]/y)) {
      if (this.next === HOLE) this.hole(word, "raw");
      else word.text += this.take(/\w+/y);
    }
    const name = word.text;
    if (before.slice(1, 4).some(({ text }) => /^-\w*A/.test(text))) this.findings.associativeArrays.add(name);
    this.subscriptOf(name);
    if (!this.take(/\+?=/y)) throw new Lost();
    word.text += "=";
    if (!this.accept("(")) return this.word(word);
    const elements: Word[] = [];
    for (this.#skipLines(); !this.accept(")"); this.#skipLines()) {
      const hasSubscript = this.next === "[";
      this.subscriptOf(name);
      elements.push(hasSubscript ? this.word() : this.#requiredWord());
    }
    if (!this.#sees(/[ \t\n;&|)]|$/y)) throw new Lost();
    return { ...word, elements };
  }

  #redirect(operator: string): void {
    this.#skipBlanks();
    const start = this.at;
    const target = this.#requiredWord();
    if (operator.endsWith("<<<")) this.findings.printed.push(target);
    if (/<<-?$/.test(operator) && !operator.endsWith("<<<")) {
      this.findings.restrict(target, { allows: "nothing", where: "in a here-document's delimiter" });
      const written = this.source.slice(start, this.at);
      if (/[$`\n]/.test(written)) throw new Lost();
      this.#pending.push({
        delimiter: target.text,
        expands: !/['"\\]/.test(written),
        dropsTabs: operator.endsWith("-"),
      });
    } else if (operator.endsWith("&")) {
      this.findings.restrict(target, { allows: "plain", where: "after >&, where the shell reads it twice" });
    } else if (operator.endsWith("<<<") || this.source.startsWith("<(", start))
      this.findings.flow(INPUT, target);
  }

  #hereDocument({ delimiter, expands, dropsTabs }: HereDocument): void {
    const { slots, placed } = this.findings;
    let body = "";
    for (let upcoming = placed; this.next !== ""; ) {
      const line = this.#line(expands).replace(dropsTabs ? /^\t+/ : /^/, "");
      if (line === delimiter) break;
      // Inside $( ), bash also takes this for the end.
      if (line.startsWith(delimiter) && /^[ \t]*\)/.test(line.slice(delimiter.length))) throw new Lost();
      const first = slots[upcoming];
      const filled = line.replaceAll(HOLE, () => slots[upcoming++]?.hole.text ?? "");
      if (filled.startsWith(delimiter) && !line.startsWith(delimiter)) {
        first?.rules.set("nothing", { allows: "nothing", where: "where it would end a here-document" });
      }
      body += `${line}\n`;
    }
    const word = newWord();
    new Script(
      expands ? body : body.replace(/[^\0]/g, ""),
      this.findings,
      this.backticks,
      this.nesting,
    ).expandingText(word, "text", "");
    this.findings.restrictSince(placed, IN_HERE_DOCUMENT);
    this.findings.flow(INPUT, word);
  }

  #line(joinsLines: boolean): string {
    let line = "";
    while (this.next !== "" && !this.accept("\n")) {
      if (!joinsLines || !this.accept("\\\n")) line += this.take(joinsLines ? /[^\\\n]+|\\.?/sy : /[^\n]+/y);
    }
    return line;
  }
}
