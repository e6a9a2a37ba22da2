import { REQUIRED_TEXT, TEXT, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import {
  AWS,
  AWS_PARAMETERS,
  askS3,
  LOCAL_FILE,
  localFile,
  placeOf,
  targetOf,
  WRITE_PARAMETERS,
} from "./s3-request.js";

export const s3Upload: Operator = {
  name: "s3_upload",
  airflowClass: `${AWS}.transfers.local_to_s3.LocalFilesystemToS3Operator`,
  needsCallable: false,
  parameters: {
    filename: LOCAL_FILE,
    dest_bucket: TEXT,
    dest_key: REQUIRED_TEXT,
    gzip: { type: "boolean" },
    ...WRITE_PARAMETERS,
    ...AWS_PARAMETERS,
  },
  async execute(work) {
    const place = targetOf(work, placeOf(work, "dest_bucket", "dest_key"));
    const [gzip, replace] = [work.args.gzip === true, work.args.replace === true];
    return verdictOf(
      await askS3(work, { verb: "put", place, content: { file: localFile(work) }, gzip, replace }),
    );
  },
};
