import { REQUIRED_TEXT, TEXT, textOf, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import { AWS, AWS_PARAMETERS, askS3, prefixOf } from "./s3-request.js";

export const s3List: Operator = {
  name: "s3_list",
  airflowClass: `${AWS}.operators.s3.S3ListOperator`,
  needsCallable: false,
  parameters: {
    bucket: REQUIRED_TEXT,
    prefix: { ...TEXT, quoting: ({ apply_wildcard }) => (apply_wildcard === true ? "wildcard" : undefined) },
    delimiter: TEXT,
    apply_wildcard: { type: "boolean" },
    ...AWS_PARAMETERS,
  },
  async execute(work) {
    const place = prefixOf(work);
    const matching = work.args.apply_wildcard === true && /[*?[]/.test(place.Key) ? "wildcard" : "prefix";
    const delimiter = textOf(work.args.delimiter, "delimiter");
    return verdictOf(await askS3(work, { verb: "list", place, matching, delimiter }));
  },
};
