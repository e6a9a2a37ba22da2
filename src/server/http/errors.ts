import type { Context } from "hono";
import { NoSuchRun } from "../../engine/stored-runs.js";
import { messageOf, UserError } from "../../model/user-error.js";
import type { Service } from "../../service/service.js";
import { ERROR_CODES, type ErrorBody, type ErrorCode } from "../contract/common.js";

/** Any other `UserError` is a bad request. */
export class ApiError extends UserError {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly fields?: ErrorBody["error"]["fields"],
  ) {
    super(message);
  }
}

export function errorResponse(thrown: unknown, c: Context, { store, log }: Service): Response {
  const { code, message, fields } = apiError(thrown, store.isPassingFault(thrown));
  // The query is left out: it may hold a token.
  if (code === "internal" && !c.req.raw.signal.aborted)
    log.error({ err: thrown, method: c.req.method, path: c.req.path }, "A request failed.");
  if (code === "unauthenticated") c.header("WWW-Authenticate", "Bearer");
  if (code === "unavailable") c.header("Retry-After", "5");
  return c.json({ error: { code, message, fields } } satisfies ErrorBody, ERROR_CODES[code]);
}

function apiError(thrown: unknown, isPassing: boolean): ApiError {
  if (thrown instanceof ApiError) return thrown;
  if (thrown instanceof NoSuchRun) return new ApiError("not_found", thrown.message);
  if (thrown instanceof UserError) return new ApiError("bad_request", thrown.message);
  if (isPassing) return new ApiError("unavailable", `the database cannot be used now (${messageOf(thrown)})`);
  return new ApiError("internal", "dagfleet failed to answer. The server's log says why.");
}
