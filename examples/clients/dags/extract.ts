import { createWriteStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import type { S3Client } from "@aws-sdk/client-s3";
import type { Connection, TaskContext } from "dagfleet";
import { load } from "./packages.ts";

export interface Extract {
  /** Where it came from, for messages. */
  source: string;
  file: string;
}

export async function extract(
  { bucket, key }: { bucket: string; key: string },
  context: TaskContext,
): Promise<Extract> {
  const { GetObjectCommand } = load("@aws-sdk/client-s3");
  const [source, file] = [`s3://${bucket}/${key}`, await fileOf(context)];
  await mkdir(dirname(file), { recursive: true });
  const s3 = s3Client(await context.connection("aws_default"));
  try {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: bucket, Key: key }));
    await pipeline(Body as Readable, createWriteStream(file, { mode: 0o600 }));
    return { source, file };
  } catch (cause) {
    throw new Error(`Could not read ${source}: ${(cause as Error).message}`, { cause });
  } finally {
    s3.destroy();
  }
}

/** A callback, since the transform may run again until dagfleet has recorded its success. */
export async function discardExtract(_: unknown, context: TaskContext): Promise<void> {
  await rm(await fileOf(context), { force: true });
}

/** Named for the DAG and the run, so that neither two clients nor two days share a file. */
async function fileOf({ dagId, runId, variables }: TaskContext): Promise<string> {
  const folder =
    (await variables.get("extracts_folder")) ?? fileURLToPath(new URL("../extracts", import.meta.url));
  return join(folder, `${dagId}-${runId}.parquet`);
}

/** What the connection leaves out, the AWS SDK finds in its usual places. */
function s3Client(connection: Connection | undefined): S3Client {
  const { login, password, extra = {} } = connection ?? {};
  const text = (name: string) => (typeof extra[name] === "string" ? extra[name] : undefined);
  const [endpoint, sessionToken] = [text("endpoint_url"), text("aws_session_token")];
  return new (load("@aws-sdk/client-s3").S3Client)({
    endpoint,
    forcePathStyle: endpoint !== undefined,
    region: text("region_name") ?? process.env.AWS_REGION ?? "us-east-1",
    followRegionRedirects: true,
    credentials:
      login && password ? { accessKeyId: login, secretAccessKey: password, sessionToken } : undefined,
  });
}
