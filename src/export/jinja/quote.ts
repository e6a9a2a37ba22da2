/**
 * dagfleet quotes outside values as it renders a template. Airflow's Jinja cannot tell them from the author's text,
 * so here each tag that prints one gets a filter, chosen for where the tag stands.
 */
import { UserError } from "../../model/user-error.js";
import { HOLE } from "../../template/holes.js";
import {
  type Body,
  type Expression,
  operandsOf,
  type Statement,
  type Target,
} from "../../template/syntax/tree.js";
import { type Filter, filtersFor, type Language, quoted } from "./filters.js";
import { CLEAN, isOutside, merged, type Names, type Taint, taintOf } from "./outside.js";

/** What to add to one tag. With `joinAt`, the filter goes on each item, before the `join` at that offset. */
export interface Guard {
  readonly filter: string;
  readonly joinAt?: number;
}

interface Printed {
  readonly at: number;
  readonly taint: Taint;
  readonly joinAt?: number;
}

/** One way through the template's blocks. */
type Path = readonly (string | Printed)[];

const MOST_PATHS = 256;
/** Stands for a date or the like, which is the author's own. */
const WORD = "0";

/** By the offset of the tag. Throws a `UserError` for a template that cannot be followed. */
export function guardsFor(body: Body, language: Language, names: Names): Map<number, Guard> {
  if (!printsOutside(body, language, names)) return new Map();
  const found = new Map<number, { printed: Printed; filter: Filter }>();
  for (const path of pathsOf(body, language, names)) {
    const values = path.filter((part) => typeof part !== "string");
    const source = path.map((part) => (typeof part === "string" ? part : HOLE)).join("");
    const filters = filtersFor(
      language,
      source,
      values.map(({ taint }) => taint),
    );
    values.forEach((printed, index) => {
      const filter = filters[index] as Filter;
      const before = found.get(printed.at)?.filter ?? filter;
      if (before.args.join() !== filter.args.join())
        throw new UserError(
          "How a value from outside is quoted here depends on the way through the template.",
        );
      checkLiterals(printed.taint, filter);
      const only = [...new Set([...(before.only ?? []), ...(filter.only ?? [])])];
      found.set(printed.at, { printed, filter: { ...filter, only } });
    });
  }
  return new Map([...found].map(([at, { printed, filter }]) => [at, guardOf(printed, filter)]));
}

/** This also learns the names that blocks set, so that a loop's first round knows what its last one leaves. */
function printsOutside(body: Body, language: Language, names: Names): boolean {
  let prints = false;
  const visit = (statement: Statement): void => {
    if (statement.kind === "print" || statement.kind === "row") {
      prints ||= isOutside(printedTaint(statement.value, language, names));
    } else if (statement.kind === "if") {
      for (const part of [...statement.branches.map((branch) => branch.body), statement.otherwise])
        part.forEach(visit);
    } else if (statement.kind === "for") {
      bind([statement.target, "loop"], statement.value, names);
      for (const part of [statement.body, statement.body, statement.otherwise]) part.forEach(visit);
    } else if (statement.kind === "with") {
      for (const [target, value] of statement.bindings) bind(target, value, names);
      statement.body.forEach(visit);
    } else if (statement.kind === "set") bind(statement.target, statement.value, names);
    else if (statement.kind === "do") {
      // As in `{% do parts.append(row.name) %}`.
      let owner: Expression | undefined = statement.value;
      while (owner && owner.kind !== "name") [owner] = operandsOf(owner);
      if (owner) bind(owner.name, statement.value, names);
    } else if (statement.kind !== "text") {
      const tag = statement.kind === "capture" ? "set or filter block" : `{% ${statement.kind} %}`;
      throw new UserError(`An export cannot follow values from outside through this ${tag}.`);
    }
  };
  body.forEach(visit);
  return prints;
}

function bind(target: Target, value: Expression, names: Names): void {
  if (typeof target !== "string" && !("namespace" in target)) {
    for (const part of target) bind(part, value, names);
    return;
  }
  const name = typeof target === "string" ? target : target.namespace;
  const before = taintOf({ kind: "name", name, at: 0 }, names);
  names.own.set(name, merged([before, taintOf(value, names)]));
}

function printedTaint(value: Expression, language: Language, names: Names): Taint {
  const isEncoded = language === "url" && value.kind === "filter" && value.name === "urlencode";
  return isEncoded ? CLEAN : taintOf(value, names);
}

function pathsOf(body: Body, language: Language, names: Names): Path[] {
  const inner = (part: Body): Path[] => pathsOf(part, language, names);
  return body.reduce<Path[]>(
    (paths, statement) => {
      switch (statement.kind) {
        case "text":
          return after(paths, [[statement.text]]);
        case "print":
        case "row":
          return after(paths, printedBy(statement.at, statement.value, language, names));
        case "if":
          return after(paths, [
            ...statement.branches.flatMap((branch) => inner(branch.body)),
            ...inner(statement.otherwise),
          ]);
        case "for": {
          const round = inner(statement.body);
          return after(paths, [...inner(statement.otherwise), ...round, ...after(round, round)]);
        }
        case "with":
          return after(paths, inner(statement.body));
        default:
          return paths;
      }
    },
    [[]],
  );
}

function after(heads: readonly Path[], tails: readonly Path[]): Path[] {
  if (heads.length * tails.length > MOST_PATHS)
    throw new UserError(
      "This template has too many branches for an export to follow its values from outside.",
    );
  return heads.flatMap((head) => tails.map((tail) => [...head, ...tail]));
}

function printedBy(at: number, value: Expression, language: Language, names: Names): Path[] {
  const taint = printedTaint(value, language, names);
  // The author's own text may hold a quote, which changes where the next value stands.
  if (!isOutside(taint)) {
    const texts = [
      ...new Set(taint.literals.filter((text) => /[^\w .,:/=+%-]/.test(text) || value.kind === "literal")),
    ];
    return [
      ...(value.kind === "literal" && texts.length > 0 ? [] : [[WORD]]),
      ...texts.map((text) => [text]),
    ];
  }
  const separator =
    value.kind === "filter" && value.name === "join" && value.args.length === 1
      ? value.args[0]?.value
      : undefined;
  if (value.kind !== "filter" || separator?.kind !== "literal") return [[{ at, taint }]];
  const item = { at, taint: taintOf(value.of, names), joinAt: value.at };
  return [[item], [item, String(separator.value), item]];
}

/** The filter quotes the whole value, where dagfleet would leave the author's part of it alone. */
function checkLiterals({ literals, hasCode }: Taint, { name, args }: Filter): void {
  const isQuoted = args.length > 0 && !args[0]?.includes("=");
  const harmless =
    name === "in_url" ? /^[\w.~-]*$/ : isQuoted || name === "in_path" ? /^[^'"$`\\]*$/ : /^[\w@%+=:,./-]+$/;
  if (hasCode || !literals.every((text) => harmless.test(text)))
    throw new UserError(
      "One tag here mixes your own code with a value from outside, and an export cannot quote just the value.",
    );
}

function guardOf({ taint, joinAt }: Printed, { name, args, only = [] }: Filter): Guard {
  const listed = (key: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${key}=[${items.map(quoted).join(", ")}]`] : [];
  const all = [
    ...args,
    ...listed("only", only),
    ...listed("params", taint.origins.size > 0 ? [] : [...taint.params]),
  ];
  if (joinAt !== undefined) return { filter: `map(${[quoted(name), ...all].join(", ")})`, joinAt };
  return { filter: all.length > 0 ? `${name}(${all.join(", ")})` : name };
}
