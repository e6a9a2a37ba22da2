import { fillHoles, HOLE, type Hole, refuse, withHoles } from "../holes.js";
import type { Piece } from "../python/types.js";
import { type Place, placesIn, type SqlDialect } from "./scan.js";

export type { SqlDialect };

const NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const NAME = /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*){0,3}$/;
const SIMPLE_STRING = /'[^'\\\n]+'/g;
/** With one of these, what seems to stand in quotes may not. */
const READ_DIFFERENTLY = /\\['"\0]|(?:#|\/\/).*['"]|'''|"""|\$\w*\$|\/\*!/;

/** Joins the pieces into SQL, with each outside value made safe for where it stands. */
export function assembleSql(pieces: readonly Piece[], dialect: SqlDialect | "other" | undefined): string {
  const { source, holes } = withHoles(pieces, "SQL");
  if (holes.length === 0) return source;
  if (dialect === "other") {
    checkForAnyDatabase(source, holes);
    return assembleSql(pieces, undefined);
  }
  const places = placesIn(source, dialect ?? "postgres");
  const otherPlaces = dialect ? places : placesIn(source, "sqlite");
  return fillHoles(source, (index) => {
    const hole = holes[index] as Hole;
    const text = written(hole, places[index] as Place);
    if (text === written(hole, otherPlaces[index] as Place)) return text;
    return refuse(hole, "stands where SQLite and PostgreSQL read the SQL differently.");
  });
}

/** Databases differ in their escapes, so a value must need none, and in their comments and kinds of string. */
function checkForAnyDatabase(source: string, holes: readonly Hole[]): void {
  const isUnclear = READ_DIFFERENTLY.test(source.replace(SIMPLE_STRING, "'x'"));
  for (const hole of holes) {
    if (isUnclear ? /[^\w.]/.test(hole.text) : /['"`\\\n\r]/.test(hole.text))
      refuse(
        hole,
        "needs quoting, and dagfleet does not know this database's rules. Pass it as a parameter.",
      );
  }
}

function written(hole: Hole, place: Place): string {
  switch (place.kind) {
    case "bare":
      return bare(hole, place);
    case "comment":
      // Never empty, or the text on its two sides could join to end the comment.
      return hole.text.replace(/[^\w .:+-]/g, "?") || " ";
    case "quoted":
      return quoted(hole, place);
    case "code": {
      const text = written(hole, place.inner);
      if (text !== "" && !/['"\\$\n\r`;&|<>()]/.test(text)) return text;
      return refuse(hole, "stands in a string that the database runs as code, where only plain text passes.");
    }
  }
}

function bare(hole: Hole, { before, after }: Place & { kind: "bare" }): string {
  const { text } = hole;
  // After a word, digits may come first: `sales_2026_q1`.
  const isName = NAME.test(text) || (/\w/.test(before.slice(-1)) && /^\w+$/.test(text));
  if (!isName && !NUMBER.test(text)) {
    const remedy = "Put it in single quotes, or quote a name with | identifier.";
    refuse(hole, `stands outside quotes in SQL, where only a number or a plain name passes. ${remedy}`);
  }
  // A name here could become the prefix of a string, or the tag of a dollar quote.
  if (/\$[\w\0]*$/.test(before) || /^[\w\0]*(?:\$|&?['"])/.test(after)) {
    refuse(hole, "touches a quote or a $ in SQL. Put a space between them.");
  }
  // A minus could join the sign before it, to make a comment or another operator.
  return text.startsWith("-") && /[-~!@#%^&|`?]/.test(before.slice(-1)) ? ` ${text}` : text;
}

function quoted(hole: Hole, { closer, escapes, before, after }: Place & { kind: "quoted" }): string {
  const { text } = hole;
  if (closer.length > 1 || closer === "]") {
    // The closer could also be made of the value and what is beside it, another value included.
    const margin = closer.length - 1;
    const nearby =
      before.slice(Math.max(0, before.length - margin)) + text + (after + closer).slice(0, margin);
    if (nearby.includes(closer) || (nearby.includes(HOLE) && (before.slice(-margin) + text).includes("$"))) {
      refuse(hole, `would end the quotes that ${closer} closes.`);
    }
    return text;
  }
  if (escapes && /(?<!\\)(?:\\\\)*\\(?:[0-7]{0,2}|[xuU+][\da-fA-F]*)$/.test(before)) {
    refuse(hole, "stands right after a backslash, which would change it.");
  }
  return (escapes ? text.replaceAll("\\", "\\\\") : text).replaceAll(closer, closer + closer);
}
