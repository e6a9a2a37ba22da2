import { fail } from "../error.js";
import { asInt, asString, asText, computes, isNone, passes } from "../python/arguments.js";
import { isTrue } from "../python/compare.js";
import { percentFormat } from "../python/format.js";
import { pad } from "../python/format-spec.js";
import { dumpJson, unicodeEscape } from "../python/json.js";
import { encodedForUrl, originOf, trace, trust } from "../python/origins.js";
import { commas, str } from "../python/print.js";
import { lengthOf, pairsIn, slice } from "../python/sequences.js";
import { lower, optionalString, upper } from "../python/string-methods.js";
import { capitalize, center, replace, split, splitLines, strip, substitute } from "../python/strings.js";
import { joinText, stringOf, type Text, textFrom, toText } from "../python/text.js";
import { type Callable, Dict, type Py, tuple, typeName } from "../python/types.js";

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&#34;",
  "'": "&#39;",
};

const escapeHtml = computes("value", (value) =>
  substitute(str(value), /[&<>"']/g, (found) => ENTITIES[found] ?? ""),
);

function percentEncode(text: string, unsafe: RegExp): string {
  return substitute(text, unsafe, (found) =>
    Buffer.from(found).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );
}

function urlencode(value: Py): string {
  if (!["dict", "list", "tuple", "dict_items"].includes(typeName(value)))
    return percentEncode(str(value), /[^\w.~/-]/gu);
  const encode = (part: Py): string => percentEncode(str(part), /[^\w.~ -]/gu).replaceAll(" ", "+");
  return commas(pairsIn(value), (pair) => pair.map(encode).join("="), "&");
}

/** An `indent` argument: a count of spaces, or the text itself. */
export function indentation(width: Py): string {
  return typeName(width) === "str" ? asString(width) : pad("", asInt(width), "<");
}

function indent(value: Py, width: Py = 4n, first: Py = false, blank: Py = false): Text {
  const margin = trace(indentation(width), typeName(width) === "str" ? originOf([width]) : undefined) as Text;
  const lines = splitLines(joinText([asText(value), "\n"])).map((line, index) => {
    const isIndented = index === 0 ? isTrue(first) : isTrue(blank) || stringOf(line) !== "";
    return isIndented ? joinText([margin, line]) : line;
  });
  // The lines of an outside value stay one piece of text.
  const isOutside = typeof value !== "string" && !(value as Exclude<Text, string>).pieces;
  return isOutside
    ? textFrom(stringOf(joinText(lines, "\n")), originOf([value, width]))
    : joinText(lines, "\n");
}

function truncate(
  value: Py,
  length: Py = 255n,
  killwords: Py = false,
  end: Py = "...",
  leeway: Py = 5n,
): string {
  const room = asInt(length) - lengthOf(asString(end));
  if (room < 0) fail("truncate needs a length at least that of its ending.");
  if (lengthOf(asString(value)) <= asInt(length) + asInt(leeway)) return asString(value);
  const kept = asString(slice(value, 0n, BigInt(room)));
  const lastSpace = isTrue(killwords) ? -1 : kept.lastIndexOf(" ");
  return (lastSpace < 0 ? kept : kept.slice(0, lastSpace)) + asString(end);
}

/** A quoted SQL name. The quotes are the author's, so the text between them is known to stand in quotes. */
function identifier(value: Py): Text {
  if (typeName(value) !== "str" && typeName(value) !== "int") fail(`A ${typeName(value)} is no SQL name.`);
  const name = str(value) || fail("A SQL name cannot be empty.");
  const origin = originOf([value]);
  return joinText([
    '"',
    joinText(
      split(name, '"', -1).map((part) => textFrom(part, origin)),
      '""',
    ),
    '"',
  ]);
}

const format: Callable = ([value = "", ...args], keywords) => {
  if (args.length > 0 && keywords.size > 0) fail("format takes values by position or by name, but not both.");
  return percentFormat(toText(value), keywords.size > 0 ? Dict.of(keywords) : tuple(args));
};

export const TEXT_FILTERS = {
  string: passes("value", toText),
  safe: passes("value", trust),
  identifier: passes("value", identifier),
  upper: passes("value", (value) => upper(toText(value))),
  lower: passes("value", (value) => lower(toText(value))),
  capitalize: computes("value", (value) => capitalize(str(value))),
  title: computes("value", (value) => substitute(str(value), /[^-\s({[<]+/g, capitalize)),
  trim: passes("value chars?", (value, chars = null) => strip(toText(value), optionalString(chars), "both")),
  replace: passes("value old new count?", (value, old, put, count = null) =>
    replace(toText(value), toText(old), toText(put), isNone(count) ? -1 : asInt(count)),
  ),
  center: computes("value width?", (value, width = 80n) => center(str(value), asInt(width))),
  indent: passes("value width? first? blank?", indent),
  truncate: computes("value length? killwords? end? leeway?", truncate),
  wordcount: computes("value", (value) => {
    const initials = substitute(str(value), /[\p{L}\p{N}_]+|./gsu, (found) =>
      /[\p{L}\p{N}_]/u.test(found) ? "w" : "",
    );
    return BigInt(initials.length);
  }),
  format,
  escape: escapeHtml,
  e: escapeHtml,
  forceescape: escapeHtml,
  urlencode: (...call: Parameters<ReturnType<typeof computes>>) =>
    encodedForUrl(computes("value", urlencode)(...call)),
  tojson: computes("value indent?", (value, width = null) => {
    const style = {
      sortsKeys: true,
      asciiOnly: true,
      indent: isNone(width) ? undefined : indentation(width),
    };
    return substitute(dumpJson(value, style), /[<>&']/g, unicodeEscape);
  }),
};
