/** The filter that keeps a value text in each place of a command, SQL or another small language. */
import { UserError } from "../../model/user-error.js";
import { HOLE, type Hole } from "../../template/holes.js";
import type { Quoting } from "../../template/index.js";
import { scan } from "../../template/shell/assemble.js";
import { assembleSql } from "../../template/sql/assemble.js";
import { type Place, placesIn, type SqlDialect } from "../../template/sql/scan.js";
import type { Taint } from "./outside.js";

export type Language = Quoting | "shell" | "sql" | SqlDialect;

/** One of the filters in the support package's `quoting.py`. */
export interface Filter {
  readonly name: string;
  /** Its arguments, in Jinja, but for `only`. */
  readonly args: readonly string[];
  /** The rules that a value must meet in a command. */
  readonly only?: readonly string[];
}

/** The default of `in_shell`: a word that is the same with quotes and without. */
const USUALLY_BARE = String.raw`^[\w./:@+,-]+$`;

/** As a literal in Jinja. */
export const quoted = (text: string): string =>
  /^[\w ".]*$/.test(text) ? `'${text}'` : JSON.stringify(text);

/** `source` has a `HOLE` for each value. Throws a `UserError` where no filter would do. */
export function filtersFor(language: Language, source: string, values: readonly Taint[]): Filter[] {
  switch (language) {
    case "shell":
      return shellFilters(source, values);
    case "sql":
    case "postgres":
    case "sqlite":
      return sqlFilters(source, language === "sql" ? undefined : language);
    case "json": {
      const tokens = source.match(/"(?:[^"\\]|\\.)*"?|\0/gs) ?? [];
      return tokens.flatMap((token) =>
        token
          .split(HOLE)
          .slice(1)
          .map(() => ({ name: "in_json", args: token === HOLE ? [] : ["'string'"] })),
      );
    }
    case "path":
      if (
        source.startsWith(HOLE) &&
        values[0] &&
        ["row", "conf"].some((one) => originsOf(values[0] as Taint).includes(one))
      )
        throw new UserError("A value from outside starts this path, so it could name any file.");
      return values.map(() => ({ name: "in_path", args: [] }));
    default:
      return values.map(() => ({ name: `in_${language}`, args: [] }));
  }
}

const originsOf = ({ origins, params }: Taint): string[] => [
  ...origins,
  ...(params.size > 0 ? ["conf"] : []),
];

function shellFilters(source: string, values: readonly Taint[]): Filter[] {
  const holes = values.map((): Hole => ({ text: "x", origin: "row", at: undefined }));
  return scan(source, holes).slots.map(({ quoting, rules, prefix, backticks, bareIf }, index) => {
    const mayChoose = originsOf(values[index] as Taint).every(
      (one) => one === "variable" || one === "output",
    );
    const only = [...rules.keys()]
      .filter((rule) => !mayChoose || (rule !== "program" && rule !== "segment"))
      .map((rule) => (rule === "program" ? "nothing" : rule));
    const args = [
      quoting !== "bare" && quoted(quoting),
      prefix !== "" && `prefix=${quoted(prefix)}`,
      backticks > 0 && `backticks=${backticks}`,
      quoting === "bare" && bareIf?.source !== USUALLY_BARE && `bare_if=${quoted(bareIf?.source ?? "")}`,
    ];
    return { name: "in_shell", args: args.filter((arg) => typeof arg === "string"), only };
  });
}

function sqlFilters(source: string, dialect: SqlDialect | undefined): Filter[] {
  // What dagfleet refuses whatever the value is, or reads differently in two databases, shows with this one.
  const pieces = source.split(HOLE).flatMap((text) => [{ text: "x", origin: "row" as const }, { text }]);
  assembleSql(pieces.slice(1), dialect);
  const dialects = dialect ? [dialect] : (["postgres", "sqlite"] as const);
  const [places = [], ...others] = dialects.map((one) => placesIn(source, one).map(sqlPlace));
  if (others.some((other) => other.join() !== places.join()))
    throw new UserError("A value from outside stands where SQLite and PostgreSQL read the SQL differently.");
  return places.map((place) => ({ name: "in_sql", args: place === "bare" ? [] : [quoted(place)] }));
}

function sqlPlace(place: Place): string {
  if (place.kind === "comment") return "comment";
  if (place.kind === "bare") return /\w$/.test(place.before) ? "word" : "bare";
  if (place.kind === "quoted" && !place.escapes && /^['"`]$/.test(place.closer)) return place.closer;
  throw new UserError(
    "In SQL, an export can quote a value from outside only when it is bare or in plain quotes.",
  );
}
