import type { z } from "zod";
import { UserError } from "../../model/user-error.js";
import type { Page } from "../contract/common.js";

export function readCursor<Place>(cursor: string | undefined, schema: z.ZodType<Place>): Place | undefined {
  if (cursor === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new UserError("the cursor is not one that this list gave as next_cursor");
  }
}

/** `found` holds more than `limit` items if there is another page. */
export function pageFrom<Item>(
  found: readonly Item[],
  limit: number,
  placeOf: (item: Item) => unknown,
): Page<Item> {
  const items = found.slice(0, limit);
  const place = found.length > limit ? JSON.stringify(placeOf(items.at(-1) as Item)) : undefined;
  return { items, next_cursor: place === undefined ? null : Buffer.from(place).toString("base64url") };
}
