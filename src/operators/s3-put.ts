import { printJson } from "../model/json.js";
import { UserError } from "../model/user-error.js";
import { type TaggedScalar, tagOf, type Value } from "../model/value.js";
import { REQUIRED_TEXT, TEXT, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import { AWS, AWS_PARAMETERS, askS3, placeOf, targetOf, WRITE_PARAMETERS } from "./s3-request.js";

export const s3Put: Operator = {
  name: "s3_put",
  airflowClass: `${AWS}.operators.s3.S3CreateObjectOperator`,
  needsCallable: false,
  parameters: {
    s3_bucket: TEXT,
    s3_key: REQUIRED_TEXT,
    data: { type: "any", required: true, templated: true },
    compression: { type: "string", choices: ["gzip"] },
    ...WRITE_PARAMETERS,
    ...AWS_PARAMETERS,
  },
  lacks: ["encoding"],
  async execute(work) {
    const place = targetOf(work, placeOf(work, "s3_bucket", "s3_key"));
    const content = { base64: base64Of((work.args.data ?? null) as Value) };
    const [gzip, replace] = [work.args.compression === "gzip", work.args.replace === true];
    return verdictOf(await askS3(work, { verb: "put", place, content, gzip, replace }));
  },
};

/** What is neither text nor bytes is written as JSON. */
function base64Of(data: Value): string {
  if (data === null) throw new UserError("There is no data to put");
  if (tagOf(data) === "bytes") return String((data as TaggedScalar).v);
  return Buffer.from(typeof data === "string" ? data : printJson(data)).toString("base64");
}
