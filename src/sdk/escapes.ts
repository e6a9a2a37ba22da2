/** Writes text so that a template gives it back as it is. */

/** What would be read as a tag or a variable in each kind of template. A command's `$VAR` is the shell's. */
const DANGERS = {
  command: /\{[{%#]|\r/,
  setting: /\$[A-Za-z_{]/,
  // Jinja changes line ends and drops the last, and a backslash before a leading + is an escape.
  argument: /\{[{%#]|\$[A-Za-z_{]|[\r\n]|^\\+\+/,
};
const SUSPECTS = /[${]+|\r|\n$|^\\+/g;

export type TemplateKind = keyof typeof DANGERS;

/** `tagFor` makes a tag of an expression. `beforeTag` says that the text's end could run on into a tag. */
export function escaped(
  text: string,
  kind: TemplateKind,
  tagFor: (expression: string) => string,
  beforeTag: boolean,
): string {
  return text.replace(SUSPECTS, (suspect, at: number) => {
    const next = text[at + suspect.length] ?? (beforeTag && /[${]/.test(suspect) ? "{{" : "");
    return DANGERS[kind].test(suspect + next) ? tagFor(stringLiteral(suspect)) : suspect;
  });
}

export function jinjaTag(expression: string): string {
  return `{{ ${expression} }}`;
}

/** The source of an argument's template that renders as `text`. */
export function literalTemplate(text: string): string {
  return escaped(text, "argument", jinjaTag, false);
}

/** Text in the expression language. No part of it reads as `$VAR` or as a tag. */
export function stringLiteral(text: string): string {
  const hex = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const parts = text.split(/(?<=\$)(?=.)/s).map((part) => `'${part.replace(/[\\'{}\r\n]/g, hex)}'`);
  return parts.length > 1 ? `(${parts.join(" ~ ")})` : parts.join("");
}
