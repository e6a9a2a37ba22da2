import { REQUIRED_TEXT, TEXT, textOf, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import { AWS, AWS_PARAMETERS, askS3, placeOf, targetOf } from "./s3-request.js";

export const s3Copy: Operator = {
  name: "s3_copy",
  airflowClass: `${AWS}.operators.s3.S3CopyObjectOperator`,
  needsCallable: false,
  parameters: {
    source_bucket_name: TEXT,
    source_bucket_key: REQUIRED_TEXT,
    source_version_id: { type: "string" },
    dest_bucket_name: TEXT,
    dest_bucket_key: REQUIRED_TEXT,
    acl_policy: { type: "string" },
    meta_data_directive: { type: "string", choices: ["COPY", "REPLACE"] },
    ...AWS_PARAMETERS,
  },
  lacks: ["kms_key_id", "kms_encryption_type"],
  async execute(work) {
    const VersionId = textOf(work.args.source_version_id, "source_version_id");
    const source = { ...placeOf(work, "source_bucket_name", "source_bucket_key"), VersionId };
    const target = targetOf(work, placeOf(work, "dest_bucket_name", "dest_bucket_key"));
    const MetadataDirective = work.args.meta_data_directive === "REPLACE" ? "REPLACE" : undefined;
    return verdictOf(await askS3(work, { verb: "copy", source, place: { ...target, MetadataDirective } }));
  },
};
