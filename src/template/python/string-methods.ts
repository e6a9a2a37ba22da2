import { fail } from "../error.js";
import { asInt, asString, asText, computes, isNone, library, passes } from "./arguments.js";
import { search, spend } from "./budget.js";
import { isTrue } from "./compare.js";
import { pad } from "./format-spec.js";
import { itemsIn, lengthOf, slice } from "./sequences.js";
import { capitalize, center, isSpace, replace, split, splitLines, strip, substitute } from "./strings.js";
import { codePoints, joinText, mapText, sliceText, type Text } from "./text.js";
import { type Callable, type Py, tuple, typeName } from "./types.js";

export const upper = (text: Text): Text => mapText(text, (part) => part.toUpperCase());
export const lower = (text: Text): Text => mapText(text, (part) => part.toLowerCase());

export function optionalString(value: Py): string | undefined {
  return isNone(value) ? undefined : asString(value);
}

function title(text: string): string {
  return substitute(text, /\p{Cased}+/gu, capitalize);
}

function backwards(text: string): string {
  spend(text.length / 2);
  return [...text].reverse().join("");
}

function strips(side: "left" | "right" | "both"): Callable {
  return passes("self chars?", (self, chars = null) => strip(asText(self), optionalString(chars), side));
}

function pads(align: (text: string, width: number, fill: string) => string): Callable {
  return computes("self width fillchar?", (self, width, fill = " ") => {
    if (lengthOf(asString(fill)) !== 1) fail("The fill must be one character.");
    return align(asString(self), asInt(width), asString(fill));
  });
}

function checks(holds: (text: string) => boolean): Callable {
  return computes("self", (self) => holds(asString(self)));
}

function consistsOf(otherCharacter: RegExp): Callable {
  return checks((text) => text !== "" && !otherCharacter.test(text));
}

function checksAffix(holds: (text: string, affix: string) => boolean): Callable {
  return computes("self affix start? end?", (self, affix, start = null, end = null) => {
    const text = asString(slice(self, start, end));
    return (typeName(affix) === "tuple" ? itemsIn(affix) : [affix]).some((one) => holds(text, asString(one)));
  });
}

function finds(method: "indexOf" | "lastIndexOf", whenMissing: () => bigint): Callable {
  return computes("self sub start? end?", (self, sub, start = null, end = null) => {
    const text = asString(slice(self, start, end));
    search(text, asString(sub));
    const index = text[method](asString(sub));
    if (index < 0) return whenMissing();
    return BigInt(lengthOf(self) - lengthOf(slice(self, start)) + codePoints(text.slice(0, index)).length);
  });
}

function partitions(method: "indexOf" | "lastIndexOf"): Callable {
  return computes("self sep", (self, sep) => {
    const [text, separator] = [asString(self), asString(sep) || fail("The separator is empty.")];
    search(text, separator);
    const index = text[method](separator);
    if (index < 0) return tuple(method === "indexOf" ? [text, "", ""] : ["", "", text]);
    return tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
  });
}

const notFound = (): never => fail("The text does not hold what was sought.");

/** All but `format`, which needs to look up attributes. */
export const STRING_METHODS = library({
  upper: passes("self", (self) => upper(asText(self))),
  lower: passes("self", (self) => lower(asText(self))),
  casefold: passes("self", (self) => lower(upper(asText(self)))),
  capitalize: computes("self", (self) => capitalize(asString(self))),
  title: computes("self", (self) => title(asString(self))),
  swapcase: computes("self", (self) =>
    substitute(asString(self), /\p{Cased}/gu, (one) =>
      one === one.toLowerCase() ? one.toUpperCase() : one.toLowerCase(),
    ),
  ),
  strip: strips("both"),
  lstrip: strips("left"),
  rstrip: strips("right"),
  removeprefix: passes("self prefix", (self, prefix) => {
    const [text, affix] = [asString(self), asString(prefix)];
    return sliceText(asText(self), text.startsWith(affix) ? affix.length : 0, text.length);
  }),
  removesuffix: passes("self suffix", (self, suffix) => {
    const [text, affix] = [asString(self), asString(suffix)];
    return sliceText(asText(self), 0, text.length - (text.endsWith(affix) ? affix.length : 0));
  }),
  replace: passes("self old new count?", (self, old, put, count = -1n) =>
    replace(asText(self), asText(old), asText(put), asInt(count)),
  ),
  join: passes("self iterable", (self, items) => joinText(itemsIn(items).map(asText), asText(self))),
  split: computes("self sep? maxsplit?", (self, sep = null, most = -1n) =>
    split(asString(self), optionalString(sep), asInt(most)),
  ),
  rsplit: computes("self sep? maxsplit?", (self, sep = null, most = -1n) => {
    const separator = isNone(sep) ? undefined : backwards(asString(sep));
    return split(backwards(asString(self)), separator, asInt(most))
      .map(backwards)
      .reverse();
  }),
  splitlines: computes("self keepends?", (self, keeps = false) => splitLines(asString(self), isTrue(keeps))),
  partition: partitions("indexOf"),
  rpartition: partitions("lastIndexOf"),
  startswith: checksAffix((text, affix) => text.startsWith(affix)),
  endswith: checksAffix((text, affix) => text.endsWith(affix)),
  find: finds("indexOf", () => -1n),
  rfind: finds("lastIndexOf", () => -1n),
  index: finds("indexOf", notFound),
  rindex: finds("lastIndexOf", notFound),
  count: computes("self sub start? end?", (self, sub, start = null, end = null) => {
    const text = asString(slice(self, start, end));
    return BigInt(asString(sub) === "" ? lengthOf(text) + 1 : split(text, asString(sub), -1).length - 1);
  }),
  ljust: pads((text, width, fill) => pad(text, width, "<", fill)),
  rjust: pads((text, width, fill) => pad(text, width, ">", fill)),
  center: pads(center),
  zfill: computes("self width", (self, width) => {
    const sign = /^[+-]?/.exec(asString(self))?.[0] ?? "";
    return sign + pad(asString(self).slice(sign.length), asInt(width) - sign.length, ">", "0");
  }),
  isdigit: consistsOf(/[^\p{Nd}²³¹]/u),
  isdecimal: consistsOf(/\P{Nd}/u),
  isnumeric: consistsOf(/\P{N}/u),
  isalpha: consistsOf(/\P{L}/u),
  isalnum: consistsOf(/[^\p{L}\p{N}]/u),
  isspace: checks((text) => isSpace(text.charAt(0)) && strip(text, undefined, "left") === ""),
  isascii: checks((text) => !/\P{ASCII}/u.test(text)),
  isidentifier: checks((text) => /^[\p{ID_Start}_]/u.test(text) && !/\P{ID_Continue}/u.test(text)),
  islower: checks(isLower),
  isupper: checks(isUpper),
  istitle: checks((text) => /\p{Cased}/u.test(text) && title(text) === text),
});

export function isLower(text: string): boolean {
  return /\p{Cased}/u.test(text) && text === text.toLowerCase();
}

export function isUpper(text: string): boolean {
  return /\p{Cased}/u.test(text) && text === text.toUpperCase();
}
