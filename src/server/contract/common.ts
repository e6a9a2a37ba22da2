import { z } from "zod";
import { TASK_STATES } from "../../model/states.js";

export const Time = z.iso.datetime().describe("In UTC.");
export const Count = z.int().nonnegative();

export const ExactJson = z
  .unknown()
  .describe("Any JSON, exactly: a big integer keeps its digits, and 1.0 stays 1.0.");

export const TaskState = z.enum(TASK_STATES).meta({ id: "TaskState" });
export type TaskState = z.infer<typeof TaskState>;

export const RunState = z.enum(["queued", "running", "success", "failed"]).meta({ id: "RunState" });
export type RunState = z.infer<typeof RunState>;

export const LaneState = z
  .enum(["pending", "success", "failed", "skipped", "removed"])
  .meta({ id: "LaneState" });
export type LaneState = z.infer<typeof LaneState>;

export const StateCounts = z.partialRecord(TaskState, Count).meta({ id: "StateCounts" });
export type StateCounts = z.infer<typeof StateCounts>;

export const ERROR_CODES = {
  bad_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  internal: 500,
  unavailable: 503,
} as const;
export type ErrorCode = keyof typeof ERROR_CODES;

export const ErrorBody = z
  .object({
    error: z.object({
      code: z.enum(Object.keys(ERROR_CODES) as ErrorCode[]),
      message: z.string().describe("Fit to show to a person."),
      fields: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
    }),
  })
  .meta({ id: "Error" });
export type ErrorBody = z.infer<typeof ErrorBody>;

export const NextCursor = z
  .string()
  .nullable()
  .describe("Give it as `cursor` for the next page. Null on the last.");

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next_cursor: NextCursor });
}

export function listOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item) });
}

/** A whole number in a path or a query. */
export function wholeNumber(least = -(2 ** 31), most = 2 ** 31 - 1) {
  const read = (text: unknown): unknown => (/^-?\d+$/.test(String(text)) ? Number(text) : text);
  return z.preprocess(read, z.int().min(least).max(most));
}

/** `nullable` on a named schema would change it everywhere in the OpenAPI document. */
export function orNull<Named extends z.ZodType>(schema: Named) {
  return z.union([schema, z.null()]);
}

export function paging(usual: number, most: number) {
  return { limit: wholeNumber(1, most).default(usual), cursor: z.string().optional() };
}

/** A query parameter that may be given many times. */
export function repeatable<Item extends z.ZodType>(item: Item) {
  return z.preprocess((given) => [given].flat(), z.array(item)).optional();
}

export const Flag = z.preprocess(
  (text) => (text === "true" ? true : text === "false" ? false : text),
  z.boolean(),
);

export const GivenTime = z
  .union([z.iso.datetime({ offset: true, local: true }), z.iso.date()], {
    error: "expected a date or a time, as in 2026-03-15 or 2026-03-15T06:00:00Z",
  })
  .describe("A date, or a time. With no offset it is in UTC.");
