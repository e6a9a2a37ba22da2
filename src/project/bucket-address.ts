import { createHash } from "node:crypto";
import { join } from "node:path";
import { UserError } from "../model/user-error.js";

/** Where in S3 the DAG folder is. */
export interface Bucket {
  /** With no slash at its end. */
  readonly url: string;
  readonly name: string;
  /** Empty, or ends in a slash. */
  readonly prefix: string;
}

export function isBucketUrl(text: string): boolean {
  return /^s3:\/\//i.test(text);
}

export function parseBucket(text: string): Bucket {
  const [name, ...folders] = text.slice("s3://".length).split("/").filter(Boolean);
  if (!name) throw new UserError(`"${text}" names no bucket. Write it as s3://bucket/dags`);
  return {
    url: `s3://${[name, ...folders].join("/")}`,
    name,
    prefix: folders.map((folder) => `${folder}/`).join(""),
  };
}

/** The folder of this machine's copy. */
export function copyFolder({ url }: Bucket, home: string): string {
  return join(home, "s3", createHash("sha256").update(url).digest("hex").slice(0, 12), "dags");
}
