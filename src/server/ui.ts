import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import type { Callers } from "./access/callers.js";
import type { Guard } from "./access/guard.js";
import { sessionCookie, startSession } from "./access/session.js";
import type { HttpEnv } from "./http/handler.js";
import { preloadsFor } from "./preloads.js";
import type { RunReader } from "./views/run-reader.js";

/** Where the build puts `index.html`, and under `assets/` the files whose names hold a hash. */
const UI_FOLDER = fileURLToPath(new URL("../../dist/ui", import.meta.url));
const ASSET = /^\/assets\/\w[\w.-]{0,200}$/;

/** The UI's own files hold no data, so anyone may load them. Any path outside the API is one of its views. */
export function mountUi(
  app: Hono<HttpEnv>,
  guard: Guard,
  callers: Callers,
  runs: RunReader,
  root = UI_FOLDER,
): void {
  const page = path.join(root, "index.html");
  app.get(guard.declare("get", "/", "anyone"), async (c, next) => {
    const token = c.req.query("token");
    if (token === undefined) return next();
    // The page sees the token still in its address, and says that the link is no good.
    if (!(await callers.holderOf("token", token))) return sendFile(c, page, 401);
    startSession(c, token);
    return c.redirect("/", 303);
  });
  app.get(guard.declare("get", "/LICENSES.txt", "anyone"), (c) =>
    sendFile(c, path.join(root, "LICENSES.txt")),
  );
  app.get(guard.declare("get", "/assets/*", "anyone"), (c) => {
    const file = path.join(root, c.req.path);
    if (!ASSET.test(c.req.path) || !existsSync(file)) return c.notFound();
    c.header("Cache-Control", "public, max-age=31536000, immutable");
    c.header("Vary", "Accept-Encoding");
    return sendFile(c, file);
  });
  app.get(guard.declare("get", "/*", "anyone"), async (c) => {
    const cookie = sessionCookie(c);
    // A refusal that was preloaded would be taken for the answer after signing in.
    if (cookie && (await callers.holderOf("cookie", cookie)))
      c.header("Link", await preloadsFor(new URL(c.req.url), runs));
    return sendFile(c, page);
  });
}

/** The files are small, and are sent in one step: each step of a stream would wait for a turn behind a busy engine. */
function sendFile(c: Context, file: string, status: 200 | 401 = 200): Response {
  const isPacked = /\bgzip\b/.test(c.req.header("accept-encoding") ?? "") && existsSync(`${file}.gz`);
  if (isPacked) c.header("Content-Encoding", "gzip");
  c.header("Content-Type", getMimeType(file) ?? "application/octet-stream");
  return c.body(readFileSync(isPacked ? `${file}.gz` : file), status);
}
