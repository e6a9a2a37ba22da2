import { BUILTINS, judgeAssignment, passAsParameters } from "./builtins.js";
import { type Findings, INPUT, type Rule, UNKNOWN, type Word } from "./findings.js";

const PROGRAM: Rule = { allows: "program", where: "where it would choose the program to run" };

function codeOf(name: string): Rule {
  return {
    allows: "plain",
    where: `in code that ${name === UNKNOWN ? "another program" : name} reads again`,
  };
}

/** A command that runs the command in its arguments. */
interface Wrapper {
  /** Its options that take the next word. */
  readonly valued?: RegExp;
  /** How many operands come before the command. */
  readonly operands?: number;
  /** An option that makes it hand the rest to a shell. */
  readonly rereads?: RegExp;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    ...{ builtin: {}, command: {}, nohup: {}, setsid: {}, busybox: {}, chronic: {}, unbuffer: {} },
    exec: { valued: /^-a$/ },
    env: { valued: /^-(?:[uC]|-unset|-chdir)$/, rereads: /^-(?:[a-z]*S|-split)/ },
    sudo: {
      valued: /^-(?:[A-Za-z]*[CDghpRrTtUu]|-user|-group)$/,
      rereads: /^-(?:[A-Za-z]*[is]|-login|-shell)/,
    },
    doas: { valued: /^-[Cu]$/ },
    gosu: { operands: 1 },
    chroot: { operands: 1 },
    time: { valued: /^-[fo]$/ },
    nice: { valued: /^-n$/ },
    ionice: { valued: /^-[cn]$/ },
    stdbuf: { valued: /^-[ioe]$/ },
    taskset: { operands: 1 },
    timeout: { valued: /^-(?:[ks]|-signal|-kill-after)$/, operands: 1 },
    flock: { valued: /^-[wE]$/, operands: 1, rereads: /^-(?:c|-command)/ },
    sshpass: { valued: /^-[pfdP]$/ },
    xargs: { valued: /^-[0prtx]*[adEILnPs]$/ },
  }),
);

/** A program that takes code in an argument. */
interface Interpreter {
  readonly name: RegExp;
  /** The option that the code follows, or is joined to. */
  readonly code: RegExp;
  readonly valued?: RegExp;
  /** What its first operand is when no option gave code. Without one, its options may stand anywhere. */
  readonly operand?: "file" | "code";
}

const SHELL: Interpreter = {
  name: /^(?:r?ba|da|z|m?k|a|t?c|fi)?sh$/,
  code: /^[-+][a-z]*c[a-z]*$/i,
  valued: /^[-+][a-z]*o$|^--(?:rc|init-)file$/i,
  operand: "file",
};

const INTERPRETERS: readonly Interpreter[] = [
  SHELL,
  { name: /^(?:su|runuser|script|sg)$/, code: /^-[a-z]*c|^--(?:session-)?command/ },
  { name: /^(?:python|pypy)[\d.]*$/, code: /^-[BbEIOqSsu]*c/, valued: /^-[WX]$/, operand: "file" },
  {
    name: /^(?:node|nodejs|bun)$/,
    code: /^-(?:e|p|pe)$|^--(?:eval|print)/,
    valued: /^-r$|^--(?:require|import|input-type)$/,
    operand: "file",
  },
  { name: /^(?:perl|ruby|Rscript|lua)$/, code: /^-[0-9alnpw]*i?[eE]/, valued: /^-[Ir]$/, operand: "file" },
  { name: /^php$/, code: /^-r/, valued: /^-d$/, operand: "file" },
  { name: /^[gmn]?awk$/, code: /^-[ef]|^--(?:source|file)/, valued: /^-[vF]$/, operand: "code" },
  { name: /^g?sed$/, code: /^-[Enrsuz]*[ef]|^--(?:expression|file)/, operand: "code" },
  { name: /^psql$/, code: /^-[aAeqtX1]*c|^--command/ },
  { name: /^(?:mysql|mariadb)$/, code: /^-[BNs]*e|^--execute/ },
];

/** These join their arguments into a script. */
const REREADS_ALL =
  /^(?:eval|trap|alias|watch|ssh|autossh|rsh|parallel|tmux|screen|at|batch|compgen|complete|bind)$/;

/** An expansion beside a name may turn out empty, as in `${PREFIX}sh`. */
function nameOf(word: Word | undefined): string {
  const name = word?.text.slice(word.text.lastIndexOf("/") + 1) ?? "";
  return name.replaceAll(UNKNOWN, "") || name.slice(0, 1);
}

/** Puts rules on the words of one command. `isFed` says that it has a pipe or a redirection for input. */
export function judgeCommand(words: readonly Word[], findings: Findings, isFed: boolean): void {
  const start = skipWrappers(words, findings);
  const name = nameOf(words[start]);
  const args = words.slice(start + 1);
  const restrictAll = (rest: readonly Word[], rule: Rule): void => {
    for (const word of rest) findings.restrict(word, rule);
  };
  BUILTINS.get(name)?.(args, findings);
  passAsParameters(args, findings, `${name} `);
  const viaSsh = /^(?:gcloud|vagrant|az)$/.test(name) && args.some(({ text }) => text === "ssh");
  if (REREADS_ALL.test(name) || viaSsh) {
    restrictAll(args, codeOf(name));
    if (isFed) findings.restrictVariable(INPUT, codeOf(name));
  }
  if (/^(?:sqlite3|duckdb)$/.test(name))
    restrictAll(args.filter(({ text }) => !text.startsWith("-")).slice(1), codeOf(name));
  if (name === "find")
    restrictAll(
      args.filter((_, index) => /^-(?:exec|ok)(?:dir)?$/.test(args[index - 1]?.text ?? "")),
      PROGRAM,
    );
  if (name === "source" || name === ".") judgeScriptFile(args[0], name, findings);
  judgeInterpreters(words, start, findings, isFed);
}

/** The position of the command that the wrappers run. */
function skipWrappers(words: readonly Word[], findings: Findings): number {
  let index = 0;
  for (let word = words[0]; word; word = words[index]) {
    findings.restrict(word, PROGRAM);
    const name = nameOf(word);
    // `$SUDO ssh …` runs ssh, whether the variable is empty or not.
    const mayWrap =
      name === UNKNOWN && words[index + 1]?.uses.length === 0 && /^[\w/]/.test(words[index + 1]?.text ?? "");
    const wrapper: Wrapper | undefined = mayWrap ? {} : WRAPPERS.get(name);
    if (!wrapper) break;
    let operands = wrapper.operands ?? 0;
    for (index += 1; index < words.length; index++) {
      const argument = words[index] as Word;
      if (wrapper.rereads?.test(argument.text)) {
        for (const rest of words.slice(index)) findings.restrict(rest, codeOf(name));
        return words.length;
      }
      if (argument.text.startsWith("-")) findings.restrict(argument, PROGRAM, 0, 1);
      else if (/^[\w\0]+=/.test(argument.text)) judgeAssignment(argument, findings);
      else if (operands-- <= 0) break;
      if (wrapper.valued?.test(argument.text)) index += 1;
    }
  }
  return index;
}

/** An interpreter counts wherever it stands, since `docker run`, `kubectl exec` and many more would start it. */
function judgeInterpreters(words: readonly Word[], start: number, findings: Findings, isFed: boolean): void {
  const isDrivenByInput = words.slice(0, start).some((word) => nameOf(word) === "xargs");
  for (let index = start; index < words.length; index++) {
    const name = nameOf(words[index]);
    const interpreter =
      name === UNKNOWN && index === start ? SHELL : INTERPRETERS.find((known) => known.name.test(name));
    if (!interpreter) continue;
    const { code, end } = readOptions(interpreter, words, index + 1);
    const isCommand = index === start && name !== UNKNOWN;
    const operand = words[end];
    if (isCommand && code.length === 0 && operand && interpreter.operand === "code") code.push(operand);
    for (const word of code) findings.restrict(word, codeOf(name));
    if (code.length > 0 && isDrivenByInput) findings.restrictVariable(INPUT, codeOf(name));
    if (isCommand && code.length === 0 && interpreter.operand === "file") {
      const readsInput = words.slice(index, end).some(({ text }) => /^-[a-z]*s[a-z]*$|^-$/.test(text));
      judgeScriptFile(readsInput ? undefined : operand, name, findings);
    }
    if (isFed && code.length === 0 && (!operand || !interpreter.operand))
      findings.restrictVariable(INPUT, codeOf(name));
    // What follows a shell's script becomes its parameters, which stay text.
    index = end - 1;
  }
}

/** The words that hold code, and the position of the first operand. */
function readOptions(
  interpreter: Interpreter,
  words: readonly Word[],
  from: number,
): { code: Word[]; end: number } {
  const code: Word[] = [];
  let end = from;
  for (; end < words.length; end++) {
    const word = words[end] as Word;
    const option = interpreter.code.exec(word.text)?.[0];
    if (option !== undefined) code.push(word);
    // A shell takes its script from its first operand, whatever options lie between.
    const takesNext = option === word.text && interpreter !== SHELL;
    if (takesNext && words[end + 1]) code.push(words[end + 1] as Word);
    if (takesNext || interpreter.valued?.test(word.text)) end += 1;
    else if (!/^[-+]/.test(word.text) && interpreter.operand) break;
  }
  if (interpreter === SHELL && code.length > 0) return { code: words.slice(from, end + 1), end: end + 1 };
  return { code, end };
}

function judgeScriptFile(file: Word | undefined, name: string, findings: Findings): void {
  if (!file || /^\/dev\/(?:stdin|fd\/0)$/.test(file.text)) findings.restrictVariable(INPUT, codeOf(name));
  // The script may be another command's output: `bash <(…)`.
  else
    findings.restrict(
      file,
      file.text === UNKNOWN && file.uses.some((use) => "inside" in use) ? codeOf(name) : PROGRAM,
    );
}
