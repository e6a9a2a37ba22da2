import { readFileSync } from "node:fs";
import { normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import type { Limits } from "../../model/limits.js";
import type { BuiltIn } from "../../runtime/protocol.js";
import { Allowance } from "./client.js";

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

export const serve: BuiltIn<HttpRequest> = async (request, { signal }): Promise<HttpResponse> => {
  const dispatcher = agentFor(request);
  try {
    const response = await follow(request, dispatcher, signal);
    const { status, statusText: reason, url, headers, body } = response;
    const isRead = body && (request.wantsBody || !response.ok);
    const bytes = isRead ? await new Allowance("The response", request.limits).readAll(body) : Buffer.of();
    const charset = /charset="?([\w:.-]+)/i.exec(headers.get("content-type") ?? "")?.[1] ?? "";
    const text = new TextDecoder(normalizeEncoding(charset) ?? "utf-8").decode(bytes);
    return { status, reason, url, headers: [...headers], text };
  } finally {
    await dispatcher.destroy();
  }
};

function agentFor({ timeoutSeconds, verify, cert, proxies }: HttpRequest): EnvHttpProxyAgent {
  const timeout = Math.ceil(timeoutSeconds * 1000);
  const [certificate, key = certificate] = cert.map((file) => readFileSync(file));
  const ca = typeof verify === "string" ? readFileSync(verify) : undefined;
  const tls = { timeout, rejectUnauthorized: verify !== false, ca, cert: certificate, key };
  return new EnvHttpProxyAgent({
    ...{ connect: tls, requestTls: tls, headersTimeout: timeout, bodyTimeout: timeout },
    ...{ httpProxy: proxies.http, httpsProxy: proxies.https },
  });
}

async function follow(
  request: HttpRequest,
  dispatcher: EnvHttpProxyAgent,
  signal: AbortSignal,
): Promise<Response> {
  let { method, headers, body } = request;
  let url = new URL(request.url);
  for (let redirects = 0; ; redirects++) {
    const response = await fetch(url, {
      ...{ method, dispatcher, signal, redirect: "manual" },
      headers: headers.map(([name, text]) => [name, Buffer.from(text).toString("latin1")]),
      body: body === undefined ? undefined : Buffer.from(body, "base64"),
    });
    const location = REDIRECTS.includes(response.status) ? response.headers.get("location") : null;
    if (location === null || request.mostRedirects === 0) return response;
    if (redirects === request.mostRedirects)
      throw new Error(`The server redirected more than ${redirects} times`);
    await response.body?.cancel();
    const next = new URL(location, url);
    const isUpgrade = next.origin === `https://${url.host}`;
    if (next.origin !== url.origin && !isUpgrade)
      headers = headers.filter(([name]) => HARMLESS_HEADER.test(name));
    if (response.status === 303 ? method !== "HEAD" : response.status < 303 && method === "POST") {
      [method, body] = ["GET", undefined];
      headers = headers.filter(([name]) => !/^content-/i.test(name));
    }
    url = next;
  }
}
