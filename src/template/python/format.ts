import { fail } from "../error.js";
import { asBigInt, asInt, asNumber, asString } from "./arguments.js";
import { checkSize, deeper, spend } from "./budget.js";
import { character, formatNumber, formatString, formatValue, type Spec } from "./format-spec.js";
import { toFloat, truncate } from "./numbers.js";
import { originOf } from "./origins.js";
import { hexEscape, repr, str } from "./print.js";
import { joinText, sliceText, stringOf, type Text, textFrom, toText } from "./text.js";
import { Collection, Dict, type Keywords, type Py, plain, typeName } from "./types.js";

/** Replaces each match in a format. The text between matches keeps its origins, as each field does. */
function fill(format: Text, pattern: RegExp, field: (match: RegExpExecArray) => Text): Text {
  const source = asString(format);
  const parts: Text[] = [];
  let size = 0;
  let at = 0;
  for (const match of source.matchAll(pattern)) {
    spend(4);
    const filled = field(match);
    // Whoever wrote the field chose its fill and width, and so part of its text.
    const chooser = originOf([sliceText(format, match.index, match.index + match[0].length)]);
    if (match.index > at) parts.push(sliceText(format, at, match.index));
    parts.push(chooser ? textFrom(stringOf(filled), originOf([format, filled])) : filled);
    size += stringOf(filled).length;
    checkSize(size);
    at = match.index + match[0].length;
  }
  if (at < source.length || at === 0) parts.push(sliceText(format, at, source.length));
  return joinText(parts);
}

function converted(value: Py, conversion: string): string {
  if (conversion === "s") return str(value);
  if (conversion === "r") return repr(value);
  if (conversion !== "a") fail(`"${conversion}" is no conversion. Use s, r or a.`);
  spend(repr(value).length);
  return repr(value).replace(/\P{ASCII}/gu, hexEscape);
}

const PERCENT_FIELD = /%(?:\(([^()]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gs;

/** Python's `format % values`. */
export function percentFormat(format: Text, given: Py): Text {
  const values = plain(given);
  const queue = values instanceof Collection && values.kind === "tuple" ? values.items : [given];
  let used = 0;
  const next = (): Py =>
    used < queue.length ? (queue[used++] as Py) : fail("The format needs more values.");
  const result = fill(format, PERCENT_FIELD, ([whole, key, flags = "", width, precision, type = ""]) => {
    if (whole === "%%") return "%";
    const sizes = [width, precision].map((size) => (size === "*" ? asInt(next()) : size && Number(size)));
    const value = key === undefined ? next() : keyed(values, key);
    if (whole.endsWith("%s") || whole.endsWith(")s")) return toText(value);
    const isLeft = flags.includes("-") || Number(sizes[0]) < 0;
    const isZeroed = flags.includes("0") && !isLeft && !"srac".includes(type);
    const spec: Spec = {
      fill: isZeroed ? "0" : " ",
      align: isLeft ? "<" : isZeroed ? "=" : ">",
      sign: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
      alternate: flags.includes("#"),
      width: Math.abs(Number(sizes[0])),
      grouping: "",
      precision: precision === undefined ? undefined : Math.max(0, Number(sizes[1])),
      type,
    };
    return textFrom(percentField(value, spec), originOf([value]));
  });
  const mayBeUnused = values instanceof Dict || Array.isArray(values);
  return used < queue.length && !mayBeUnused ? fail("The format has too few fields for its values.") : result;
}

function keyed(values: Py, key: string): Py {
  if (!(values instanceof Dict)) fail(`A format with named fields needs a dict, not ${typeName(values)}.`);
  return values.has(key) ? (values.get(key) as Py) : fail(`The format needs a value named "${key}".`);
}

function percentField(value: Py, spec: Spec): string {
  const { type } = spec;
  if (/[sra]/.test(type)) return formatString(converted(value, type), spec);
  if (/[diu]/.test(type)) return formatNumber(truncate(asNumber(value)), { ...spec, type: "d" });
  if (/[oxX]/.test(type)) return formatNumber(asBigInt(value), spec);
  if (/[eEfFgG]/.test(type)) return formatNumber(toFloat(asNumber(value)), spec);
  if (type !== "c") fail(`"%${type}" is no format. Write %% for a percent sign.`);
  return formatString(typeName(value) === "str" ? str(value) : character(asBigInt(value)), spec);
}

const BRACE_FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!(.))?(?::([^{}]*(?:\{[^{}]*\}[^{}]*){0,4}))?\}|[{}]/gs;
const FIELD_STEP = /\.([^.[]+)|\[([^[\]]+)\]/g;

/** Python's `format.format(…)`. `lookUp` reads the `.name` and `[key]` parts of a field. */
export function braceFormat(
  format: Text,
  args: readonly Py[],
  keywords: Keywords,
  lookUp: (owner: Py, key: Py) => Py,
): Text {
  let automatic = 0;
  const valueOfField = (path: string): Py => {
    const first = /^[^.[]*/.exec(path)?.[0] ?? "";
    let value = /^\d*$/.test(first) ? args[first === "" ? automatic++ : Number(first)] : keywords.get(first);
    if (value === undefined) fail(`The format has no value for {${first}}.`);
    for (const [, name, key = ""] of path.slice(first.length).matchAll(FIELD_STEP)) {
      spend(1);
      value = lookUp(value, name ?? (/^\d{1,15}$/.test(key) ? BigInt(key) : key));
    }
    return value;
  };
  const field = ([whole, path, conversion, written = ""]: RegExpExecArray): Text => {
    if (whole === "{{" || whole === "}}") return whole.charAt(0);
    const found = valueOfField(path ?? fail(`The format has a lone "${whole}". Double it to print it.`));
    const value = conversion ? textFrom(converted(found, conversion), originOf([found])) : found;
    if (written === "") return toText(value);
    const spec = deeper(() => fill(written, BRACE_FIELD, field));
    return textFrom(formatValue(value, stringOf(spec)), originOf([value, spec]));
  };
  return fill(format, BRACE_FIELD, field);
}
