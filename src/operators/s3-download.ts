import { REQUIRED_TEXT, TEXT, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import { AWS_PARAMETERS, askS3, LOCAL_FILE, localFile, placeOf } from "./s3-request.js";

/** Its result is the file's absolute path. */
export const s3Download: Operator = {
  name: "s3_download",
  needsCallable: false,
  parameters: { s3_bucket: TEXT, s3_key: REQUIRED_TEXT, filename: LOCAL_FILE, ...AWS_PARAMETERS },
  async execute(work) {
    const place = placeOf(work, "s3_bucket", "s3_key");
    return verdictOf(await askS3(work, { verb: "get", place, file: localFile(work) }));
  },
};
