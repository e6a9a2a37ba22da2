import { verdictOf } from "./connecting.js";
import { hookHolds, hookResult } from "./hooks.js";
import { exchange, HTTP, REQUEST_PARAMETERS, responseFor } from "./http-exchange.js";
import { quotingOfData } from "./http-request.js";
import type { Operator, Work } from "./operator.js";

/** Past either of these, a server's Retry-After fails the try as any other error does. */
const MOST_WAITS = 20;
const MOST_WAITING_SECONDS = 3600;

export const http: Operator = {
  name: "http",
  airflowClass: `${HTTP}.operators.http.HttpOperator`,
  needsCallable: false,
  parameters: {
    ...REQUEST_PARAMETERS,
    data: {
      type: "any",
      templated: true,
      quoting: ({ data, headers, method }) =>
        quotingOfData(data, headers, /^(get|head)$/i.test(String(method))),
    },
    response_filter: { type: "function" },
    log_response: { type: "boolean" },
  },
  lacks: ["pagination_function", "auth_type", "request_kwargs", "retry_args"],
  async execute(work) {
    const { method = "POST", data, response_check: check, response_filter: filter, log_response } = work.args;
    const wantsBody = Boolean(work.task.keepsOutput || check || filter || log_response);
    const result = await exchange(work, String(method), data, wantsBody);
    if (result.kind !== "answered") return verdictOf(result);
    const { response, failure, retryAfter } = result;
    if (retryAfter !== undefined && mayWait(work, retryAfter))
      return { kind: "postponed", why: "slow_down", seconds: retryAfter };
    if (failure) return failure;
    if (log_response === true) work.note(response.text);
    if (check && !(await hookHolds(work, check, responseFor(check, response))))
      return { kind: "failed", error: "The response_check returned false" };
    return {
      kind: "success",
      value: filter ? await hookResult(work, filter, responseFor(filter, response)) : response.text,
    };
  },
};

function mayWait(work: Work, seconds: number): boolean {
  const { count = 0, since = Date.now() } = work.attempt.postponed ?? {};
  if (count < MOST_WAITS && (Date.now() - since) / 1000 + seconds <= MOST_WAITING_SECONDS) return true;
  work.note(
    `The server asks for ${seconds} s more, but a try waits at most ${MOST_WAITS} times and ${MOST_WAITING_SECONDS} s`,
  );
  return false;
}
