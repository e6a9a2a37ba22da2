import { readFileSync } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { type Dispatcher, EnvHttpProxyAgent, errors, request as send } from "undici";
import type { Limits } from "../../model/limits.js";
import type { BuiltIn } from "../../runtime/protocol.js";
import { Allowance } from "./client.js";

type Response = Dispatcher.ResponseData;

export type Pairs = readonly (readonly [name: string, text: string])[];

export interface HttpRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Pairs;
  /** In base64. */
  readonly body?: string;
  /** To connect, and between one piece of the answer and the next. */
  readonly timeoutSeconds: number;
  readonly mostRedirects: number;
  /** False, or a file of certificates to trust. */
  readonly verify: boolean | string;
  /** The files of a client certificate and its key, or one that holds both. */
  readonly cert: readonly string[];
  readonly proxies: { readonly http?: string; readonly https?: string };
  readonly wantsBody: boolean;
  readonly limits: Limits;
}

export type HttpResponse = {
  readonly status: number;
  readonly reason: string;
  readonly url: string;
  readonly headers: Pairs;
  readonly text: string;
};

const REDIRECTS = [301, 302, 303, 307, 308];
/** Any other header may be a key, which another host must not get. */
const HARMLESS_HEADER = /^(accept|content-type|user-agent)/i;

/** Not `fetch`, which keeps a browser's rules: it refuses ports such as 6000, drops `Host`, and hides a 407. */
export const serve: BuiltIn<HttpRequest> = async (request, { signal }): Promise<HttpResponse> => {
  const dispatcher = agentFor(request);
  try {
    const [url, response] = await follow(request, dispatcher, signal);
    const { statusCode: status, statusText: reason } = response;
    const allowance = new Allowance("The response", request.limits);
    const isRead = request.wantsBody || status >= 400;
    const bytes = isRead ? await allowance.readAll(unpacked(response)) : Buffer.of();
    const charset = /charset="?([\w:.-]+)/i.exec(headerOf(response, "content-type"))?.[1] ?? "";
    const text = new TextDecoder(normalizeEncoding(charset) ?? "utf-8").decode(bytes);
    const headers = Object.keys(response.headers).map((name) => [name, headerOf(response, name)] as const);
    return { status, reason, url: url.href, headers, text };
  } catch (error) {
    if (error instanceof errors.HeadersTimeoutError || error instanceof errors.BodyTimeoutError)
      throw new Error(`The server was silent for ${request.timeoutSeconds} s (extra_options.timeout)`);
    throw error;
  } finally {
    await dispatcher.destroy();
  }
};

function agentFor({ timeoutSeconds, verify, cert, proxies }: HttpRequest): EnvHttpProxyAgent {
  const [certificate, key = certificate] = cert.map((file) => readFileSync(file));
  const ca = typeof verify === "string" ? readFileSync(verify) : undefined;
  const timeout = Math.ceil(timeoutSeconds * 1000);
  const tls = { timeout, rejectUnauthorized: verify !== false, ca, cert: certificate, key };
  return new EnvHttpProxyAgent({
    ...{ connect: tls, requestTls: tls, httpProxy: proxies.http, httpsProxy: proxies.https },
    // Proxies commonly open a tunnel only for HTTPS.
    proxyTunnel: false,
  });
}

async function follow(
  request: HttpRequest,
  dispatcher: EnvHttpProxyAgent,
  signal: AbortSignal,
): Promise<[URL, Response]> {
  const timeout = Math.ceil(request.timeoutSeconds * 1000);
  let { method, headers, body } = request;
  let url = new URL(request.url);
  for (let redirects = 0; ; redirects++) {
    const response = await send(url, {
      ...{ method, dispatcher, signal, headersTimeout: timeout, bodyTimeout: timeout },
      headers: Object.fromEntries(
        headers.map(([name, text]) => [name, Buffer.from(text).toString("latin1")]),
      ),
      body: body === undefined ? undefined : Buffer.from(body, "base64"),
    });
    // A body that nobody reads ends in an error when the dispatcher is destroyed.
    response.body.on("error", () => {});
    const status = response.statusCode;
    const location = REDIRECTS.includes(status) && headerOf(response, "location");
    if (!location || request.mostRedirects === 0) return [url, response];
    if (redirects === request.mostRedirects)
      throw new Error(`The server redirected more than ${redirects} times`);
    response.body.destroy();
    const next = new URL(Buffer.from(location, "latin1").toString(), url);
    const isUpgrade = next.origin === `https://${url.host}`;
    if (next.origin !== url.origin && !isUpgrade)
      headers = headers.filter(([name]) => HARMLESS_HEADER.test(name));
    if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
      [method, body] = ["GET", undefined];
      headers = headers.filter(([name]) => !/^content-/i.test(name));
    }
    url = next;
  }
}

function headerOf({ headers }: Response, name: string): string {
  return [headers[name] ?? []].flat().join(", ");
}

function unpacked(response: Response): Readable {
  const encoding = headerOf(response, "content-encoding").trim().toLowerCase();
  if (!/^((x-)?gzip|deflate|br)$/.test(encoding)) return response.body;
  // Without the flush, an empty body, as in the answer to HEAD, would be an error.
  const unpacker =
    encoding === "br"
      ? createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })
      : createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  return pipeline(response.body, unpacker, () => {});
}
