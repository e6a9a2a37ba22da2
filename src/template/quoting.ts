/** Outside values in the small languages that operators take, beside shell and SQL. */
import { fillHoles, HOLE, type Hole, refuse, withHoles } from "./holes.js";
import type { Piece } from "./python/types.js";

export type Quoting = "url" | "path" | "json" | "wildcard" | "regex" | "prefix";

const ASSEMBLERS: Readonly<Record<Quoting, (source: string, holes: readonly Hole[]) => string>> = {
  url: escaping((text) => encodeURIComponent(Buffer.from(text).toString())),
  wildcard: escaping((text) => text.replace(/[*?[]/g, "[$&]")),
  regex: escaping((text) => text.replace(/[\\^$.*+?()[\]{}|-]/g, "\\$&")),
  path: assemblePath,
  json: assembleJson,
  prefix: assemblePrefix,
};

export function assembleQuoted(pieces: readonly Piece[], quoting: Quoting): string {
  const { source, holes } = withHoles(pieces, "this argument");
  return ASSEMBLERS[quoting](source, holes);
}

function escaping(escaped: (text: string) => string): (source: string, holes: readonly Hole[]) => string {
  return (source, holes) => fillHoles(source, (index) => escaped((holes[index] as Hole).text));
}

/** A value may name folders below the one that the author wrote, and no others. */
function assemblePath(source: string, holes: readonly Hole[]): string {
  let next = 0;
  const segments = source.split("/").map((written, position) => {
    if (!written.includes(HOLE)) return written;
    const hole = holes[next] as Hole;
    const segment = fillHoles(written, () => (holes[next++] as Hole).text);
    if (segment.split("/").includes("..")) refuse(hole, "would lead out of its folder.");
    const isFromPeople = holes.slice(0, next).find(({ origin }) => origin === "row" || origin === "conf");
    // With nothing before it, or only another value, it could name any file.
    if (position === 0 && written.startsWith(HOLE) && isFromPeople)
      refuse(isFromPeople, "starts a path, so it could name any file. Write a folder before it.");
    return segment;
  });
  return segments.join("/");
}

/** Of keys to delete. With a value missing, it would take in those of every other row too. */
function assemblePrefix(source: string, holes: readonly Hole[]): string {
  return fillHoles(source, (index) => {
    const hole = holes[index] as Hole;
    return hole.text || refuse(hole, "is empty, so the prefix would delete more than was meant.");
  });
}

/** Inside a string a value is escaped. Outside, it must be one JSON value, as `| tojson` gives. */
function assembleJson(source: string, holes: readonly Hole[]): string {
  let next = 0;
  return source.replace(/"(?:[^"\\]|\\.)*"?|\0/gs, (token) =>
    fillHoles(token, () => {
      const hole = holes[next++] as Hole;
      if (token !== HOLE) return JSON.stringify(hole.text).slice(1, -1);
      try {
        JSON.parse(hole.text);
        return hole.text;
      } catch {
        return refuse(hole, "stands outside quotes in JSON. Put it in double quotes, or add | tojson.");
      }
    }),
  );
}
