/**
 * The files in this folder run inside a Node runner, not in the worker, so that a query or a request which
 * hangs or runs out of memory takes down only its own task. Each exports `serve`, a `BuiltIn`.
 */
import { type Limits, pastLimit } from "../../model/limits.js";
import type { HttpRequest } from "./http.js";
import type { S3Request } from "./s3.js";
import type { SqlRequest } from "./sql.js";

export interface ClientRequests {
  sql: SqlRequest;
  http: HttpRequest;
  s3: S3Request;
}

export function clientUrl(name: keyof ClientRequests): URL {
  return new URL(`../../../dist/operators/clients/${name}.js`, import.meta.url);
}

/** Counts what is to become an output, and refuses as soon as that is too much. */
export class Allowance {
  #bytes = 0;

  constructor(
    private readonly what: string,
    private readonly limits: Limits,
  ) {}

  spend(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.limits.output_bytes)
      throw new Error(pastLimit(`${this.what} has too many bytes`, "output_bytes", this.limits));
  }

  async readAll(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
    const kept: Uint8Array[] = [];
    for await (const chunk of chunks) {
      this.spend(chunk.length);
      kept.push(chunk);
    }
    return Buffer.concat(kept);
  }
}
