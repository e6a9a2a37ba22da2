import type { CallResult } from "../runtime/watcher.js";
import { hookHolds } from "./hooks.js";
import { exchange, HTTP, REQUEST_PARAMETERS, responseFor } from "./http-exchange.js";
import { quotingOfData } from "./http-request.js";
import type { Operator, Work } from "./operator.js";
import { Sensing } from "./sensing.js";
import { SENSOR_PARAMETERS } from "./signature.js";
import { textsOf } from "./texts.js";

/** So that `Retry-After: 0` does not make it poke without a pause. */
const LEAST_WAIT_SECONDS = 1;

export const httpSensor: Operator = {
  name: "http_sensor",
  airflowClass: `${HTTP}.sensors.http.HttpSensor`,
  needsCallable: false,
  parameters: {
    ...REQUEST_PARAMETERS,
    endpoint: { ...REQUEST_PARAMETERS.endpoint, required: true },
    request_params: {
      type: "any",
      templated: true,
      quoting: ({ request_params, headers, method = "GET" }) =>
        quotingOfData(request_params, headers, /^(get|head)$/i.test(String(method))),
    },
    response_error_codes_allowlist: { type: "list" },
    ...SENSOR_PARAMETERS,
  },
  lacks: ["request_kwargs"],
  execute(work) {
    const sensing = new Sensing(work);
    return sensing.poll(() => poke(work, sensing));
  },
};

async function poke(work: Work, sensing: Sensing): Promise<CallResult | boolean> {
  const {
    method = "GET",
    request_params,
    response_check: check,
    response_error_codes_allowlist = "404",
  } = work.args;
  const result = await exchange(work, String(method), request_params, Boolean(check));
  if (result.kind !== "answered") return result;
  const { response, failure, retryAfter } = result;
  if (retryAfter !== undefined)
    return sensing.postpone(Math.max(retryAfter, LEAST_WAIT_SECONDS), "slow_down");
  if (!failure) return !check || hookHolds(work, check, responseFor(check, response));
  return textsOf(response_error_codes_allowlist).some((code) => String(response.status).startsWith(code))
    ? false
    : failure;
}
