import { ARITHMETIC, type Findings, INPUT, type Rule, VARIABLE_NAME, type Word } from "./findings.js";

/** Puts rules on the arguments of one command. */
export type Judge = (args: readonly Word[], findings: Findings) => void;

const FORMAT: Rule = { allows: "format", where: "in printf's format" };
const INTEGER_VARIABLE = /^(?:S?RANDOM|SECONDS|OPTIND|HISTCMD|LINENO)$/;
const EXPANDED_VARIABLE = /^(?:PS[0-4]|PROMPT_COMMAND|BASH_ENV)$/;

function restrictName(word: Word | undefined, findings: Findings, end?: number): void {
  if (word) for (const rule of VARIABLE_NAME) findings.restrict(word, rule, 0, end);
}

/** `name=value`, or a name alone. */
export function judgeAssignment(word: Word, findings: Findings, flags = ""): void {
  const [name = ""] = /^[^=[+]*/.exec(word.text) ?? [];
  const equals = word.text.indexOf("=");
  restrictName(word, findings, equals < 0 ? undefined : equals + 1);
  if (flags.includes("A")) findings.associativeArrays.add(name);
  if (flags.includes("i") || INTEGER_VARIABLE.test(name)) findings.restrictVariable(name, ARITHMETIC);
  if (flags.includes("n")) for (const rule of VARIABLE_NAME) findings.restrictVariable(name, rule);
  if (EXPANDED_VARIABLE.test(name))
    findings.restrictVariable(name, { allows: "plain", where: "in text that the shell expands" });
  if (equals >= 0) findings.flow(name, word, equals + 1);
  for (const [index, element] of (word.elements ?? []).entries()) findings.flow(name, element, 0, index > 0);
}

const declares: Judge = (args, findings) => {
  let flags = "";
  for (const word of args) {
    if (/^[-+]/.test(word.text) && word.uses.length === 0) flags += word.text;
    else judgeAssignment(word, findings, flags);
    // For an array, these builtins parse a value in parentheses again.
    const name = /^(\w+)\+?=\(/.exec(word.text)?.[1];
    if (/[aA]/.test(flags) || (name !== undefined && findings.mayBeArray(name)))
      findings.restrict(word, { allows: "plain", where: "in an array that the shell reads again" });
  }
};

/** A builtin that reads input into the variables that it is given. `valued` are its options that take text. */
function reads(valued: RegExp): Judge {
  return (args, findings) => {
    for (const [index, word] of args.entries()) {
      const option = args[index - 1]?.text ?? "";
      if (option === "-C") findings.restrict(word, { allows: "plain", where: "in a callback" });
      if (valued.test(option)) continue;
      restrictName(word, findings);
      findings.flowBetween(INPUT, word.text);
    }
    for (const name of ["REPLY", "MAPFILE"]) findings.flowBetween(INPUT, name);
  };
}

const printf: Judge = (args, findings) => {
  const assigns = args[0]?.text === "-v";
  const rest = args.slice(assigns ? 2 : args[0]?.text === "--" ? 1 : 0);
  if (assigns) restrictName(args[1], findings);
  for (const word of [args[0], rest[0]]) {
    if (word) findings.restrict(word, FORMAT);
    // A value in first place could be the option that assigns.
    if (word?.text.startsWith("-") && word === args[0])
      restrictName(word, findings, word.text.startsWith("-v") ? undefined : 1);
  }
  for (const word of rest) {
    if (assigns) findings.flow(args[1]?.text ?? "", word);
    else findings.printed.push(word);
  }
};

function namesAfter(...options: string[]): Judge {
  return (args, findings) => {
    for (const [index, { text }] of args.entries())
      if (options.includes(text)) restrictName(args[index + 1], findings);
  };
}

const names: Judge = (args, findings) => {
  for (const word of args) restrictName(word, findings);
};

/** The arguments become `$1` and so on. `prefix` keeps those of one function apart from another's. */
export function passAsParameters(args: readonly Word[], findings: Findings, prefix = ""): void {
  for (const [index, word] of args.entries()) {
    findings.flow(`${prefix}@`, word);
    if (index < 9) findings.flow(`${prefix}${index + 1}`, word);
  }
}

export function judgeConditional(words: readonly Word[], findings: Findings): void {
  namesAfter("-v", "-R")(words, findings);
  for (const [index, { text, uses }] of words.entries()) {
    const [left, right] = [words[index - 1], words[index + 1]];
    if (text === "=~" && left) findings.flow("BASH_REMATCH", left);
    if (uses.length > 0 || !/^-(?:eq|ne|[lg][te])$/.test(text)) continue;
    for (const operand of [left, right]) if (operand) findings.restrictArithmetic(operand);
  }
}

export const BUILTINS = new Map<string, Judge>(
  Object.entries({
    ...Object.fromEntries(
      ["declare", "typeset", "local", "export", "readonly"].map((name) => [name, declares]),
    ),
    read: reads(/^-[a-z]*[dinNptu]$/),
    mapfile: reads(/^-[a-z]*[dnOsuCc]$/),
    readarray: reads(/^-[a-z]*[dnOsuCc]$/),
    unset: names,
    getopts: (args, findings) => restrictName(args[1], findings),
    wait: namesAfter("-p"),
    test: namesAfter("-v", "-R"),
    "[": namesAfter("-v", "-R"),
    let: (args, findings) => {
      for (const word of args) findings.restrictArithmetic(word);
    },
    set: (args, findings) => passAsParameters(args.slice(args[0]?.text === "--" ? 1 : 0), findings),
    echo: (args, findings) => {
      for (const word of args) findings.printed.push(word);
    },
    printf,
  } satisfies Record<string, Judge>),
);
