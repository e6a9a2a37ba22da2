import type { Context } from "hono";
import type { z } from "zod";
import { parseJson } from "../../model/json.js";
import { didYouMean } from "../../model/suggest.js";
import { messageOf, UserError } from "../../model/user-error.js";
import { fieldOf, type Value } from "../../model/value.js";
import type { Route } from "../contract/route.js";
import { ApiError } from "./errors.js";

const MOST_FAULTS = 10;
/** A value goes through recursive code in several processes, and the first of them is the engine's. */
const DEEPEST_VALUE = 100;

export interface Input {
  readonly params: unknown;
  readonly query: unknown;
  readonly body: unknown;
  /** A field of the body, with its numbers as they were written. */
  exactField(name: string): Value | undefined;
}

/** A body is read as JSON whatever type it claims, since `curl -d` claims another. */
export async function readInput(c: Context, route: Route): Promise<Input> {
  if (c.req.url.includes("%00")) throw new UserError("an address cannot hold a NUL character");
  const query = Object.entries(c.req.queries()).map(([name, all]) => [name, all.length > 1 ? all : all[0]]);
  const text = (route.method === "get" ? "" : await c.req.text()).trim() || "{}";
  const body = readJson(() => JSON.parse(text));
  return {
    params: checked("path", route.params, c.req.param()),
    query: checked("query", route.query, Object.fromEntries(query)),
    body: checked("body", route.body, body),
    exactField(name) {
      if (body[name] === undefined) return undefined;
      if (isDeeperThan(DEEPEST_VALUE, body[name]))
        throw new UserError(`${name} is nested more than ${DEEPEST_VALUE} deep`);
      return readJson(() => fieldOf(parseJson(text), name));
    },
  };
}

function readJson<Parsed>(parse: () => Parsed): Parsed {
  try {
    return parse();
  } catch (error) {
    throw new UserError(`the body is not valid JSON: ${messageOf(error)}`);
  }
}

/** What a route does not take is refused: a filter that was passed over would widen a change. */
function checked(part: string, schema: z.ZodObject | undefined, given: object): unknown {
  if (!schema) {
    if (Object.keys(given ?? {}).length > 0) throw new UserError(`this route takes no ${part}`);
    return undefined;
  }
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const fields = error.issues.slice(0, MOST_FAULTS).map((issue) => {
    const unknown = issue.code === "unrecognized_keys" && issue.path.length === 0 ? issue.keys[0] : undefined;
    const hint = unknown === undefined ? "" : didYouMean(unknown, Object.keys(schema.shape));
    return {
      path: [part, ...issue.path].join("."),
      message: issue.message.slice(0, 300) + (hint && `.${hint}`),
    };
  });
  throw new ApiError(
    "bad_request",
    fields.map(({ path, message }) => `${path}: ${message}`).join("; "),
    fields,
  );
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((part) => isDeeperThan(depth - 1, part));
}
