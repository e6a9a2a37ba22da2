/** Moving objects of any size, a piece at a time. */
import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip, gzipSync } from "node:zlib";
import * as sdk from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";

export interface Place {
  readonly Bucket: string;
  readonly Key: string;
}

export interface Session {
  readonly client: sdk.S3Client;
  readonly abortSignal: AbortSignal;
}

export type Target = Place & Pick<sdk.CopyObjectCommandInput, "ACL" | "ServerSideEncryption" | "SSEKMSKeyId">;

const MOST_PARTS = 9000;
const LEAST_PART_BYTES = 8 * 2 ** 20;
/** The most that S3 copies in one request, which alone keeps an object's tags. */
const COPY_PART_BYTES = 5e9;

export async function bodyOf({ client, abortSignal }: Session, place: Place): Promise<Readable> {
  return (await client.send(new sdk.GetObjectCommand(place), { abortSignal })).Body as Readable;
}

/** The file appears whole, or not at all. */
export async function download(session: Session, place: Place, file: string): Promise<void> {
  const draft = `${dirname(file)}/.${randomUUID()}.part`;
  const body = await bodyOf(session, place);
  try {
    await mkdir(dirname(file), { recursive: true });
    await pipeline(body, createWriteStream(draft, { flush: true }), { signal: session.abortSignal });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
}

export async function uploadBytes(
  session: Session,
  target: Target,
  bytes: Buffer,
  gzip: boolean,
): Promise<void> {
  await upload(session, { ...target, Body: gzip ? gzipSync(bytes) : bytes }, bytes.length);
}

export async function uploadFile(
  session: Session,
  target: Target,
  file: string,
  gzip: boolean,
): Promise<void> {
  const handle = await open(file);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw new Error(`${file} is not a file`);
    const source = handle.createReadStream();
    await upload(session, { ...target, Body: gzip ? source.compose(createGzip()) : source }, stats.size);
  } finally {
    await handle.close();
  }
}

async function upload(
  { client, abortSignal }: Session,
  params: sdk.PutObjectCommandInput,
  bytes: number,
): Promise<void> {
  const partSize = Math.max(LEAST_PART_BYTES, Math.ceil(bytes / MOST_PARTS));
  const transfer = new Upload({ client, params, partSize });
  abortSignal.throwIfAborted();
  abortSignal.addEventListener("abort", () => void transfer.abort());
  try {
    await transfer.done();
  } catch (error) {
    // The library would do this too, but only after the runner has been ended.
    const { uploadId: UploadId } = transfer;
    if (UploadId && abortSignal.aborted)
      await abandon(client, { Bucket: params.Bucket, Key: params.Key, UploadId });
    throw error;
  }
}

export async function copy(
  { client, abortSignal }: Session,
  source: Place & { readonly VersionId?: string },
  target: Target & Pick<sdk.CopyObjectCommandInput, "MetadataDirective">,
  partBytes = COPY_PART_BYTES,
): Promise<void> {
  const path = `${source.Bucket}/${source.Key}`.split("/").map(encodeURIComponent).join("/");
  const CopySource = source.VersionId ? `${path}?versionId=${encodeURIComponent(source.VersionId)}` : path;
  const head = await client.send(new sdk.HeadObjectCommand(source), { abortSignal });
  const size = head.ContentLength ?? 0;
  if (size <= partBytes)
    return void (await client.send(new sdk.CopyObjectCommand({ ...target, CopySource }), { abortSignal }));

  const { ContentType, ContentEncoding, ContentDisposition, ContentLanguage, CacheControl, Metadata } = head;
  const kept = target.MetadataDirective !== "REPLACE" && {
    ContentType,
    ContentEncoding,
    ContentDisposition,
    ContentLanguage,
    CacheControl,
    Metadata,
  };
  const { UploadId } = await client.send(new sdk.CreateMultipartUploadCommand({ ...target, ...kept }));
  const multipart = { Bucket: target.Bucket, Key: target.Key, UploadId };
  try {
    const Parts: sdk.CompletedPart[] = [];
    for (let start = 0; start < size; start += partBytes) {
      const CopySourceRange = `bytes=${start}-${Math.min(size, start + partBytes) - 1}`;
      const part = {
        ...multipart,
        CopySource,
        CopySourceRange,
        CopySourceIfMatch: head.ETag,
        PartNumber: Parts.length + 1,
      };
      const { CopyPartResult } = await client.send(new sdk.UploadPartCopyCommand(part), { abortSignal });
      Parts.push({ ETag: CopyPartResult?.ETag, PartNumber: part.PartNumber });
    }
    await client.send(new sdk.CompleteMultipartUploadCommand({ ...multipart, MultipartUpload: { Parts } }));
  } catch (error) {
    await abandon(client, multipart);
    throw error;
  }
}

/** Parts that are left behind are paid for. The error that led here matters more than one in tidying up. */
async function abandon(client: sdk.S3Client, multipart: sdk.AbortMultipartUploadCommandInput): Promise<void> {
  await client.send(new sdk.AbortMultipartUploadCommand(multipart)).catch(() => {});
}
