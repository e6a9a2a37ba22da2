/** What the S3 operators share. */
import { resolve } from "node:path";
import { UserError } from "../model/user-error.js";
import type { Resolved } from "../runtime/protocol.js";
import type { CallResult } from "../runtime/watcher.js";
import type { Place, S3Action, Target } from "./clients/s3.js";
import { REQUIRED_TEXT, requireConnection, TEXT, textOf } from "./connecting.js";
import type { Operator, Work } from "./operator.js";
import type { Parameter } from "./signature.js";

export const AWS = "airflow.providers.amazon.aws";
const DEFAULT_ID = "aws_default";

export const AWS_PARAMETERS = {
  aws_conn_id: TEXT,
  region_name: TEXT,
  verify: { type: "any", templated: true },
} as const satisfies Operator["parameters"];

export const WRITE_PARAMETERS = {
  replace: { type: "boolean" },
  encrypt: { type: "boolean" },
  acl_policy: { type: "string" },
} as const satisfies Operator["parameters"];

export const LOCAL_FILE = { ...REQUIRED_TEXT, quoting: () => "path" } as const satisfies Parameter;

export async function askS3(work: Work, action: S3Action): Promise<CallResult> {
  const { aws_conn_id, region_name, verify } = work.args;
  const id = textOf(aws_conn_id, "aws_conn_id") ?? DEFAULT_ID;
  // Only the default may be missing: a slip in another id must not fall back on the machine's own credentials.
  const connection = await (id === DEFAULT_ID ? work.connection(id) : requireConnection(work, id));
  const access = { connection, region: textOf(region_name, "region_name"), verify: textOf(verify, "verify") };
  return work.callClient("s3", { ...action, access, limits: work.limits });
}

/** A key and its bucket, or with no bucket a whole `s3://` URL. `given` is the key, if it is one of several. */
export function placeOf(
  { args }: Work,
  bucketName: string,
  keyName: string,
  given: Resolved | undefined = args[keyName],
): Place {
  const [bucket, key = ""] = [textOf(args[bucketName], bucketName), textOf(given, keyName)];
  const [, inUrl, path = ""] = /^s3[an]?:\/\/([^/]+)\/*(.*)$/is.exec(key) ?? [];
  if (bucket !== undefined && inUrl)
    throw new UserError(`Beside ${bucketName}, ${keyName} must be a key and not an s3:// URL`);
  if (bucket === undefined && !inUrl)
    throw new UserError(`Give ${bucketName}, or write ${keyName} as s3://bucket/key`);
  const place = { Bucket: bucket ?? inUrl ?? "", Key: inUrl ? path : key };
  if (place.Key === "") throw new UserError(`${keyName} names no key`);
  return checked(place);
}

export function prefixOf({ args }: Work): Place {
  return checked({ Bucket: textOf(args.bucket, "bucket") ?? "", Key: textOf(args.prefix, "prefix") ?? "" });
}

export function checked(place: Place): Place {
  if (!/^(?!\.)[\w.-]+$|^arn:/.test(place.Bucket))
    throw new UserError(`${JSON.stringify(place.Bucket)} is not the name of a bucket`);
  // S3 takes it as text, but servers that keep keys as files would go up a folder.
  if (place.Key.split("/").includes("..")) throw new UserError("A key cannot have .. as a part");
  return place;
}

export function targetOf({ args }: Work, place: Place): Target {
  const ACL = textOf(args.acl_policy, "acl_policy") as Target["ACL"];
  return { ...place, ACL, ServerSideEncryption: args.encrypt === true ? "AES256" : undefined };
}

export function localFile({ args }: Work): string {
  return resolve(textOf(args.filename, "filename") ?? "");
}
