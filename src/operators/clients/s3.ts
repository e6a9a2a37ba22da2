import { isUtf8 } from "node:buffer";
import { DeleteObjectsCommand, HeadObjectCommand, S3ServiceException } from "@aws-sdk/client-s3";
import { toValue } from "../../model/js-value.js";
import type { Limits } from "../../model/limits.js";
import type { Value } from "../../model/value.js";
import type { BuiltIn } from "../../runtime/protocol.js";
import { Allowance } from "./client.js";
import { type Matching, matchingObjects, type Search } from "./s3-keys.js";
import { openS3, type S3Access } from "./s3-session.js";
import {
  bodyOf,
  copy,
  download,
  type Place,
  type Session,
  type Target,
  uploadBytes,
  uploadFile,
} from "./s3-transfers.js";

export type { Place, Target };

type Content = { readonly file: string } | { readonly base64: string };
type Period = { readonly from?: number; readonly to?: number };

export type S3Action =
  | { readonly verb: "get"; readonly place: Place; readonly file?: string }
  | {
      readonly verb: "put";
      readonly place: Target;
      readonly content: Content;
      readonly gzip: boolean;
      readonly replace: boolean;
    }
  | {
      readonly verb: "copy";
      readonly source: Parameters<typeof copy>[1];
      readonly place: Parameters<typeof copy>[2];
    }
  | {
      readonly verb: "list";
      readonly place: Place;
      readonly matching: Search["matching"];
      readonly delimiter?: string;
    }
  /** Without `keys`, the place is a prefix. */
  | ({ readonly verb: "delete"; readonly place: Place; readonly keys?: readonly string[] } & Period)
  /** Gives the details of what matches: of all, or only of the first. */
  | { readonly verb: "find"; readonly place: Place; readonly matching: Matching; readonly all: boolean };

export type S3Request = S3Action & { readonly access: S3Access; readonly limits: Limits };

const KEYS_PER_DELETE = 1000;

export const serve: BuiltIn<S3Request> = async (request, { signal }) => {
  const client = openS3(request.access);
  try {
    return (await act({ client, abortSignal: signal }, request)) ?? null;
  } catch (error) {
    if (!(error instanceof S3ServiceException)) throw error;
    const { Bucket, Key } = request.place;
    const from = request.verb === "copy" ? `s3://${request.source.Bucket}/${request.source.Key} to ` : "";
    const status = error.$metadata.httpStatusCode;
    // The answer to HEAD has no body, and so no words.
    const words =
      error.message === "UnknownError"
        ? status === 403
          ? "Forbidden"
          : error.name
        : `${error.name}: ${error.message}`;
    throw new Error(`Cannot ${request.verb} ${from}s3://${Bucket}/${Key}: ${status} ${words}`);
  } finally {
    client.destroy();
  }
};

async function act(session: Session, request: S3Request): Promise<Value | undefined> {
  const { place, limits } = request;
  const allowance = new Allowance(`s3://${place.Bucket}/${place.Key}`, limits);
  switch (request.verb) {
    case "get": {
      if (request.file !== undefined) return download(session, place, request.file).then(() => request.file);
      const bytes = await allowance.readAll(await bodyOf(session, place));
      return isUtf8(bytes) ? bytes.toString() : toValue(bytes);
    }
    case "put": {
      const { content, gzip, replace } = request;
      if (!replace && (await detailsOf(session, place)))
        throw new Error(
          `s3://${place.Bucket}/${place.Key} already exists. To write over it, set replace: true`,
        );
      if ("file" in content) await uploadFile(session, place, content.file, gzip);
      else await uploadBytes(session, place, Buffer.from(content.base64, "base64"), gzip);
      return;
    }
    case "copy":
      return void (await copy(session, request.source, request.place));
    case "list": {
      const keys: string[] = [];
      for await (const { Key } of search(session, place, request.matching, request.delimiter)) {
        allowance.spend(Key.length);
        keys.push(Key);
      }
      return keys;
    }
    case "delete":
      return void (await remove(session, place.Bucket, request.keys ?? keysIn(session, place, request)));
    case "find":
      return find(session, request, allowance);
  }
}

function search(
  { client, abortSignal }: Session,
  { Bucket, Key }: Place,
  matching: Search["matching"],
  delimiter?: string,
) {
  return matchingObjects(client, { bucket: Bucket, key: Key, matching, delimiter }, abortSignal);
}

async function find(
  session: Session,
  { place, matching, all }: S3Action & { verb: "find" },
  allowance: Allowance,
): Promise<Value[]> {
  if (matching === "exact")
    return [await detailsOf(session, place)].filter((details) => details !== undefined);
  const found: Value[] = [];
  for await (const { Key, Size, ETag, LastModified } of search(session, place, matching)) {
    allowance.spend(Key.length);
    found.push(toValue({ Key, Size, ETag, LastModified }));
    if (!all) break;
  }
  return found;
}

async function detailsOf(
  { client, abortSignal }: Session,
  { Bucket, Key }: Place,
): Promise<Value | undefined> {
  try {
    const head = await client.send(new HeadObjectCommand({ Bucket, Key }), { abortSignal });
    return toValue({ Key, Size: head.ContentLength, ETag: head.ETag, LastModified: head.LastModified });
  } catch (error) {
    if (error instanceof S3ServiceException && error.$metadata.httpStatusCode === 404) return undefined;
    throw error;
  }
}

async function* keysIn(session: Session, prefix: Place, { from, to }: Period): AsyncGenerator<string> {
  for await (const { Key, LastModified } of search(session, prefix, "prefix")) {
    const time = Number(LastModified);
    if ((from === undefined || time >= from) && (to === undefined || time <= to)) yield Key;
  }
}

async function remove(
  { client, abortSignal }: Session,
  Bucket: string,
  keys: Iterable<string> | AsyncIterable<string>,
): Promise<void> {
  const batch: { Key: string }[] = [];
  let count = 0;
  const send = async () => {
    const command = new DeleteObjectsCommand({ Bucket, Delete: { Objects: batch.splice(0), Quiet: true } });
    const [refusal] = (await client.send(command, { abortSignal })).Errors ?? [];
    if (refusal)
      throw new Error(`Cannot delete s3://${Bucket}/${refusal.Key}: ${refusal.Message ?? refusal.Code}`);
  };
  for await (const Key of keys) {
    count++;
    if (batch.push({ Key }) === KEYS_PER_DELETE) await send();
  }
  if (batch.length > 0) await send();
  console.log(`Deleted ${count} ${count === 1 ? "key" : "keys"} from ${Bucket}`);
}
