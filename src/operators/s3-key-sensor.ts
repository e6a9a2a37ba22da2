import { itemsOf, type Value } from "../model/value.js";
import type { CallResult } from "../runtime/watcher.js";
import { TEXT } from "./connecting.js";
import { hookHolds } from "./hooks.js";
import type { Operator, Work } from "./operator.js";
import { AWS, AWS_PARAMETERS, askS3, placeOf } from "./s3-request.js";
import { Sensing } from "./sensing.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS } from "./signature.js";

export const s3KeySensor: Operator = {
  name: "s3_key_sensor",
  airflowClass: `${AWS}.sensors.s3.S3KeySensor`,
  needsCallable: false,
  parameters: {
    bucket_name: TEXT,
    bucket_key: { type: "any", required: true, templated: true, quoting: patternOf },
    wildcard_match: { type: "boolean" },
    use_regex: { type: "boolean" },
    check_fn: { type: "function" },
    ...AWS_PARAMETERS,
    ...SENSOR_PARAMETERS,
    ...DEFERRAL_PARAMETERS,
  },
  lacks: ["metadata_keys"],
  execute: (work) => new Sensing(work).poll(() => poke(work)),
};

function patternOf(args: Readonly<Record<string, unknown>>): "wildcard" | "regex" | undefined {
  if (args.wildcard_match === true) return "wildcard";
  return args.use_regex === true ? "regex" : undefined;
}

/** Of several keys, all must be there. */
async function poke(work: Work): Promise<CallResult | boolean> {
  const { bucket_key, check_fn: check } = work.args;
  const matching = patternOf(work.args) ?? "exact";
  for (const key of itemsOf(bucket_key as Value) ?? [bucket_key ?? null]) {
    const place = placeOf(work, "bucket_name", "bucket_key", key);
    const result = await askS3(work, { verb: "find", place, matching, all: Boolean(check) });
    if (result.kind !== "returned") return result;
    const files = result.value as readonly Value[];
    if (files.length === 0 || (check && !(await hookHolds(work, check, files)))) return false;
  }
  return true;
}
