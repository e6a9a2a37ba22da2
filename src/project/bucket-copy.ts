/** `--dags s3://…`: a local copy of the objects under a prefix, which is then read like any DAG folder. */
import { randomUUID } from "node:crypto";
import {
  createWriteStream,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import {
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  NotFound,
  type S3Client,
} from "@aws-sdk/client-s3";
import { messageOf, UserError } from "../model/user-error.js";
import { openS3 } from "../operators/clients/s3-session.js";
import type { Bucket } from "./bucket-address.js";

const DOWNLOADS_AT_ONCE = 16;
const MOST_FAULTS = 20;
const LONGEST_LISTING_MS = 30_000;

interface Download {
  readonly name: string;
  readonly tag: string;
  readonly file: string;
}

/**
 * Several processes may keep one copy. Each file is replaced whole, and has a receipt in a tree beside the copy that
 * says which object it is. Only files with a receipt are ever removed, so what tasks write there stays.
 */
export class BucketCopy {
  private readonly client: S3Client = openS3({});
  private readonly receipts: string;
  private readonly incoming: string;
  /** The listing that the copy is known to match. */
  private matched: string | undefined;

  constructor(
    private readonly bucket: Bucket,
    private readonly folder: string,
  ) {
    this.receipts = join(dirname(folder), "receipts");
    this.incoming = join(dirname(folder), "incoming");
  }

  /**
   * Throws, and changes nothing, when the listing fails. Otherwise resolves to the objects that could not be copied.
   * While there are any, nothing is removed: one of them may be the new name of a file.
   */
  async sync(): Promise<string[]> {
    const tags = await this.list().catch((error) => {
      throw new UserError(`${this.bucket.url} cannot be listed: ${messageOf(error)}`);
    });
    if (tags.size === 0) throw new UserError(`${this.bucket.url} holds no files`);
    const listing = JSON.stringify([...tags]);
    if (listing === this.matched) return [];

    const faults: string[] = [];
    const attempt = async (name: string, work: () => unknown): Promise<void> => {
      try {
        await work();
      } catch (error) {
        faults.push(`${this.bucket.url}/${name} cannot be copied: ${messageOf(error)}`);
      }
    };
    const downloads: Download[] = [];
    const stale = [...tags].filter(([name, tag]) => !this.holds(name, tag));
    await inParallel(stale, ([name]) => attempt(name, async () => downloads.push(await this.download(name))));
    const unlisted = faults.length > 0 ? [] : this.received().filter((name) => !tags.has(name));
    const gone: string[] = [];
    await inParallel(unlisted, (name) =>
      attempt(name, async () => (await this.isGone(name)) && gone.push(name)),
    );
    // With no wait between them, so that a template and its table change together.
    await Promise.all([
      ...gone.map((name) => attempt(name, () => this.remove(name))),
      ...downloads.map((download) => attempt(download.name, () => this.place(download))),
    ]);
    this.matched = faults.length === 0 && gone.length === unlisted.length ? listing : undefined;
    return faults.sort().slice(0, MOST_FAULTS);
  }

  close(): void {
    this.client.destroy();
  }

  /** Each object's tag, by its path in the copy. */
  private async list(): Promise<Map<string, string>> {
    const { name: Bucket, prefix: Prefix } = this.bucket;
    const tags = new Map<string, string>();
    const abortSignal = AbortSignal.timeout(LONGEST_LISTING_MS);
    for (let ContinuationToken: string | undefined; ; ) {
      const command = new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken });
      const page = await this.client.send(command, { abortSignal });
      for (const { Key = "", ETag = "" } of page.Contents ?? []) {
        const name = Key.slice(Prefix.length);
        if (isFilePath(name)) tags.set(name, ETag);
      }
      if (!page.IsTruncated) return tags;
      ContinuationToken = page.NextContinuationToken;
      if (!ContinuationToken) throw new Error("the listing stopped short");
    }
  }

  private async download(name: string): Promise<Download> {
    const { Body, ETag = "" } = await this.client.send(new GetObjectCommand(this.objectOf(name)));
    mkdirSync(this.incoming, { recursive: true, mode: 0o700 });
    const file = join(this.incoming, randomUUID());
    try {
      // S3 keeps no modes, and any of these may be a script.
      await pipeline(Body as Readable, createWriteStream(file, { mode: 0o700, flush: true }));
    } catch (error) {
      rmSync(file, { force: true });
      throw error;
    }
    return { name, tag: ETag, file };
  }

  /** A listing may leave an object out, so each is asked after before its file goes. */
  private async isGone(name: string): Promise<boolean> {
    try {
      await this.client.send(new HeadObjectCommand(this.objectOf(name)));
      return false;
    } catch (error) {
      if (error instanceof NotFound) return true;
      throw error;
    }
  }

  private objectOf(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket.name, Key: this.bucket.prefix + name };
  }

  private holds(name: string, tag: string): boolean {
    try {
      return readFileSync(join(this.receipts, name), "utf8") === receiptFor(join(this.folder, name), tag);
    } catch {
      return false;
    }
  }

  private received(): string[] {
    mkdirSync(this.receipts, { recursive: true, mode: 0o700 });
    return readdirSync(this.receipts, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.receipts, join(entry.parentPath, entry.name)));
  }

  /** The receipt comes first, so that no crash leaves a file that could never be removed. */
  private place({ name, tag, file }: Download): void {
    try {
      for (const root of [this.receipts, this.folder])
        mkdirSync(dirname(join(root, name)), { recursive: true, mode: 0o700 });
      writeFileSync(join(this.receipts, name), receiptFor(file, tag));
      renameSync(file, join(this.folder, name));
    } finally {
      rmSync(file, { force: true });
    }
  }

  private remove(name: string): void {
    for (const root of [this.folder, this.receipts]) {
      rmSync(join(root, name), { force: true });
      for (
        let folder = dirname(name);
        folder !== "." && isEmpty(join(root, folder));
        folder = dirname(folder)
      )
        rmdirSync(join(root, folder));
    }
  }
}

/** For a command, which must not work from a copy that is behind. */
export async function copyOnce(bucket: Bucket, folder: string): Promise<void> {
  const copy = new BucketCopy(bucket, folder);
  const [fault] = await copy.sync().finally(() => copy.close());
  if (fault) throw new UserError(fault);
}

/** A key is any text. One that marks a folder, or would lead out of the copy, is no file of it. */
function isFilePath(name: string): boolean {
  return name.split("/").every((part) => !["", ".", ".."].includes(part) && !part.includes("\0"));
}

function receiptFor(file: string, tag: string): string {
  const { size, mtimeMs } = statSync(file);
  return `${tag} ${size} ${mtimeMs}`;
}

function isEmpty(folder: string): boolean {
  return statSync(folder, { throwIfNoEntry: false }) !== undefined && readdirSync(folder).length === 0;
}

async function inParallel<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
  const queue = items.values();
  const drain = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, drain));
}
