import { fillHoles, HOLE, type Hole, refuse, withHoles } from "../holes.js";
import type { Piece } from "../python/types.js";
import { Findings, Lost, type Rule, type Slot } from "./findings.js";
import { scanScript } from "./script.js";

const isNumber = (text: string): boolean => /^[-+]?\d[\d.:-]*$/.test(text);
/** It means nothing to a shell, however often it is read, and is no option. */
const isPlain = (text: string): boolean =>
  isNumber(text) || !/^$|^-|[^\p{L}\p{M}\p{N}_@%+=:,./-]/u.test(text);
/** Whoever can set a variable or write a task can run code already. Those who edit rows or start runs cannot. */
const mayChoose = ({ origin }: Hole): boolean => origin === "variable" || origin === "output";

const BY_ENV = "Pass it in the task's env, and read it there as a variable.";

const CHECKS: Readonly<Record<Rule["allows"], readonly [passes: (hole: Hole) => boolean, remedy: string]>> = {
  nothing: [() => false, ""],
  program: [mayChoose, ""],
  segment: [
    (hole) => mayChoose(hole) || /^\w[\w.+-]*$/.test(hole.text),
    "Only part of a name passes there, with no slash.",
  ],
  number: [({ text }) => isNumber(text), "Only a number passes there."],
  name: [({ text }) => /^\w+$/.test(text), "Only letters, digits and _ pass there."],
  plain: [({ text }) => isPlain(text), `Only a plain word passes there. ${BY_ENV}`],
  phrase: [({ text }) => isPlain(`a${text.replaceAll(" ", "")}`), "Only plain words and spaces pass there."],
  format: [
    ({ text }) => !/[%\\]/.test(text),
    "It cannot hold % or \\ there. Give it as an argument for a %s.",
  ],
};

/** Joins the pieces into a bash script, with each outside value quoted for where it stands. */
export function assembleCommand(pieces: readonly Piece[]): string {
  const { source, holes } = withHoles(pieces, "a command");
  if (holes.length === 0) return source;
  const { slots } = scan(source, holes);
  return fillHoles(source, (index) => written(slots[index] as Slot));
}

export function scan(source: string, holes: readonly Hole[]): Findings {
  const findings = new Findings(source, holes);
  try {
    scanScript(source, findings);
  } catch (error) {
    if (!(error instanceof Lost)) throw error;
    distrust(source, findings);
  }
  findings.followVariables();
  return findings;
}

/** Where the script could not be followed, a value must be harmless under any reading of it. */
function distrust(source: string, { slots }: Findings): void {
  const where = "in a script whose quoting is unclear";
  for (const [index, before] of source.split(HOLE).slice(0, -1).entries()) {
    const slot = slots[index] as Slot;
    const couldBeMore = /(?:[$\\]\{?[#!]?\w*|(?:^|[\n;&|(`])[ \t]*)$/.test(before.slice(-200));
    slot.rules.set("plain", { allows: "plain", where });
    if (couldBeMore) slot.rules.set("program", { allows: "program", where });
  }
}

function written(slot: Slot): string {
  const { hole, rules, prefix, backticks } = slot;
  for (const { allows, where } of rules.values()) {
    const [passes, remedy] = CHECKS[allows];
    if (!passes(hole)) refuse(hole, `stands ${where}. ${remedy}`.trimEnd());
  }
  let text = prefix + quoted(slot);
  for (let layer = 0; layer < backticks; layer++) text = text.replace(/[\\`]/g, "\\$&");
  return text;
}

function quoted({ hole: { text }, quoting, bareIf }: Slot): string {
  const single = (): string => text.replaceAll("'", String.raw`'\''`);
  const double = (): string => text.replace(/[\\"$`]/g, "\\$&");
  switch (quoting) {
    case "bare":
      return bareIf?.test(text) ? text : `'${single()}'`;
    case "single":
      return single();
    case "double":
      // Bash marks text with two control characters, and garbles them in an array's double quotes.
      return double().replaceAll("\x01", `"'\x01'"`).replaceAll("\x7f", `"'\x7f'"`);
    case "operand":
      return `"${double()}"`;
    case "ansi":
      // Out of the string and back in, so that no escape of the author's runs on into the value.
      return `''${single()}'$'`;
    case "comment":
      return text.replace(/[^\w .,:/@=+-]/g, "?");
    case "raw":
      return text;
  }
}
