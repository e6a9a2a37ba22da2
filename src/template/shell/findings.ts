import type { Hole } from "../holes.js";

/** How the shell reads the text around a value. In `operand`, it is inside `"${name:-…}"`. */
export type Quoting = "bare" | "single" | "double" | "ansi" | "operand" | "raw" | "comment";

/** What may pass in a place where quotes alone would not keep a value text. */
export interface Rule {
  readonly allows: "plain" | "phrase" | "number" | "name" | "format" | "program" | "segment" | "nothing";
  /** Ends the sentence "The value stands…". */
  readonly where: string;
}

export interface Slot {
  readonly hole: Hole;
  quoting: Quoting;
  /** How many pairs of backticks are around it. Each takes off one layer of backslashes. */
  backticks: number;
  /** Keeps the value apart from what is before it. */
  prefix: string;
  /** A value that matches needs no quotes here. */
  bareIf?: RegExp;
  readonly rules: Map<Rule["allows"], Rule>;
}

/** What goes into a word, and where in its `text`. */
export type Use = { readonly at: number } & (
  | { readonly slot: Slot }
  | { readonly variable: string }
  /** A command's output: `inside` are the values in the command, and `printed` what it echoes. */
  | { readonly inside: readonly Slot[]; readonly printed: readonly Word[] }
);

/** In a word's text, the result of an expansion. */
export const UNKNOWN = "\0";

export interface Word {
  /** With quotes removed and values filled in. */
  text: string;
  readonly uses: Use[];
  /** The words of `name=(…)`. */
  elements?: readonly Word[];
}

/** The variable that stands for all that is piped or redirected into any command. */
export const INPUT = "<input>";

export const ARITHMETIC: Rule = { allows: "number", where: "in arithmetic" };
/** A subscript in a name would be run, and whoever chooses a name can set `PATH` or read a secret. */
export const VARIABLE_NAME: readonly Rule[] = [
  { allows: "name", where: "in a variable's name" },
  { allows: "program", where: "where it would choose a variable" },
];

/** Thrown where the scanner cannot be sure how bash would read on. */
export class Lost extends Error {}

const MAKES_ARRAY =
  /\b(\w+)(?:\[|\+?=\()|\b(?:declare|typeset|local|readonly|export|read)\b[^\n;]{0,200}?\s-\w*[aA]|mapfile|readarray|coproc/g;
const OWN_ARRAY = /^(?:BASH_\w+|PIPESTATUS|FUNCNAME|DIRSTACK|GROUPS)$/;

interface Flow {
  readonly word: Word;
  /** Where the variable's value starts in the word. */
  readonly from: number;
  /** If the variable is run, this is an argument and not the program. */
  readonly isArgument: boolean;
}

/** What a scan learns about each outside value, including those that reach a place through a shell variable. */
export class Findings {
  readonly slots: readonly Slot[];
  /** The slots before this one have been met. */
  placed = 0;
  /** The words that `echo` and its kin print, in order. */
  readonly printed: Word[] = [];
  readonly associativeArrays = new Set<string>();
  #arrays: ReadonlySet<string | undefined> | undefined;
  readonly #flows = new Map<string, Flow[]>();
  /** A queue, since following one variable can restrict others. */
  readonly #restrictedVariables = new Map<string, readonly [name: string, rule: Rule]>();

  constructor(
    private readonly source: string,
    holes: readonly Hole[],
  ) {
    this.slots = holes.map((hole) => ({ hole, quoting: "raw", backticks: 0, prefix: "", rules: new Map() }));
  }

  /** Errs towards yes: any option or builtin that makes arrays counts for every name. */
  mayBeArray(name: string): boolean {
    this.#arrays ??= new Set(Array.from(this.source.matchAll(MAKES_ARRAY), (match) => match[1]));
    return this.#arrays.has(name) || this.#arrays.has(undefined) || OWN_ARRAY.test(name);
  }

  flow(variable: string, word: Word, from = 0, isArgument = false): void {
    if (word.uses.length === 0) return;
    const flows = this.#flows.get(variable) ?? [];
    flows.push({ word, from, isArgument });
    this.#flows.set(variable, flows);
  }

  flowBetween(source: string, variable: string): void {
    this.flow(variable, { text: UNKNOWN, uses: [{ at: 0, variable: source }] });
  }

  restrictVariable(name: string, rule: Rule): void {
    // When `"$@"` is run, its first word is the program.
    const variable = name === "@" && choosesProgram(rule) ? "1" : name;
    const key = `${rule.allows} ${variable}`;
    if (!this.#restrictedVariables.has(key)) this.#restrictedVariables.set(key, [variable, rule]);
  }

  /** Applies a rule to all that goes into a word, or into part of its text. */
  restrict(word: Word, rule: Rule, from = 0, to = Number.POSITIVE_INFINITY): void {
    for (const use of word.uses) {
      if (use.at < from || use.at >= to) continue;
      // The author has begun the program's name, so the value only completes it.
      const here: Rule = rule.allows === "program" && use.at > from ? { ...rule, allows: "segment" } : rule;
      this.#restrictUse(use, here);
      if (!("inside" in use)) continue;
      const loosened: Rule = here.allows === "number" ? { ...here, allows: "plain" } : here;
      for (const slot of use.inside) slot.rules.set(loosened.allows, loosened);
    }
  }

  /** Applies a rule to each value that has been met, from the one at `first` on. */
  restrictSince(first: number, rule: Rule): void {
    for (const slot of this.slots.slice(first, this.placed)) slot.rules.set(rule.allows, rule);
  }

  /** Arithmetic reads every name in it as a variable, whose value is arithmetic in turn. */
  restrictArithmetic(word: Word): void {
    this.restrict(word, ARITHMETIC);
    for (const [name] of word.text.matchAll(/[A-Za-z_]\w*/g)) this.restrictVariable(name, ARITHMETIC);
  }

  #restrictUse(use: Use, rule: Rule): void {
    if ("slot" in use) use.slot.rules.set(rule.allows, rule);
    else if ("variable" in use) this.restrictVariable(use.variable, rule);
    else for (const word of use.printed) for (const inner of word.uses) this.#restrictUse(inner, rule);
  }

  /** Carries each variable's rules back to the values that were put into it, wherever in the script that was. */
  followVariables(): void {
    for (const [name, rule] of this.#restrictedVariables.values()) {
      const carried = {
        ...rule,
        where: /^\w+$/.test(name)
          ? rule.where.replace(/( by way of .*)?$/, () => ` by way of $${name}`)
          : rule.where,
      };
      for (const { word, from, isArgument } of this.#flows.get(name) ?? []) {
        if (isArgument && choosesProgram(rule)) continue;
        const firstSpace = from + word.text.slice(from).search(/\s|$/);
        for (const use of word.uses.filter(({ at }) => at >= from)) {
          const allows =
            !choosesProgram(rule) || use.at === from
              ? rule.allows
              : use.at > firstSpace
                ? "plain"
                : "segment";
          this.#restrictUse(use, { ...carried, allows });
        }
      }
    }
  }
}

function choosesProgram({ allows }: Rule): boolean {
  return allows === "program" || allows === "segment";
}
