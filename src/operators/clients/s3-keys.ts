import { type _Object, paginateListObjectsV2, type S3Client } from "@aws-sdk/client-s3";

/** How a key in a request is read: as itself, as a prefix, or as a pattern. */
export type Matching = "exact" | "prefix" | "wildcard" | "regex";

export interface Search {
  readonly bucket: string;
  readonly key: string;
  readonly matching: Exclude<Matching, "exact">;
  readonly delimiter?: string;
}

/** A page at a time, in the order of their keys. */
export async function* matchingObjects(
  client: S3Client,
  { bucket, key, matching, delimiter }: Search,
  abortSignal: AbortSignal,
): AsyncGenerator<_Object & { Key: string }> {
  const [prefix, pattern] = narrowing(key, matching);
  const query = { Bucket: bucket, Prefix: prefix, Delimiter: delimiter || undefined };
  for await (const page of paginateListObjectsV2({ client }, query, { abortSignal })) {
    for (const { Key = "", ...object } of page.Contents ?? [])
      if (pattern.test(Key)) yield { ...object, Key };
  }
}

function narrowing(key: string, matching: Search["matching"]): [prefix: string, RegExp] {
  if (matching === "prefix") return [key, /^/];
  if (matching === "regex") return ["", new RegExp(`^(?:${key})`)];
  return [key.split(/[*?[]/)[0] ?? "", wildcardPattern(key)];
}

/** As Python's `fnmatch`, in which `*` also matches a slash. */
function wildcardPattern(wildcard: string): RegExp {
  const source = wildcard.replace(
    /\*+|\[(!?)(\][^\]]*|[^\]]+)\]|./gsu,
    (token, not?: string, set?: string) => {
      if (set !== undefined) return `[${not ? "^" : ""}${set.replace(/[\\^[\]]/g, "\\$&")}]`;
      if (token.startsWith("*")) return ".*";
      return token === "?" ? "." : token.replace(/[\\^$.+()[\]{}|]/, "\\$&");
    },
  );
  return new RegExp(`^${source}$`, "su");
}
