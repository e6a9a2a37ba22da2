import { REQUIRED_TEXT, TEXT, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import { AWS, AWS_PARAMETERS, askS3, placeOf } from "./s3-request.js";

export const s3Get: Operator = {
  name: "s3_get",
  airflowClass: `${AWS}.operators.s3.S3ReadObjectOperator`,
  needsCallable: false,
  parameters: { s3_bucket: TEXT, s3_key: REQUIRED_TEXT, ...AWS_PARAMETERS },
  execute: async (work) =>
    verdictOf(await askS3(work, { verb: "get", place: placeOf(work, "s3_bucket", "s3_key") })),
};
