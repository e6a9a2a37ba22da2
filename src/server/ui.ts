import { readFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Hono } from "hono";
import type { Callers } from "./access/callers.js";
import type { Guard } from "./access/guard.js";
import { startSession } from "./access/session.js";
import type { HttpEnv } from "./http/handler.js";

/** Where the build puts `index.html`, and under `assets/` the files whose names hold a hash. */
const UI_FOLDER = fileURLToPath(new URL("../../dist/ui", import.meta.url));

/** The UI's own files hold no data, so anyone may load them. Any path outside the API is one of its views. */
export function mountUi(app: Hono<HttpEnv>, guard: Guard, callers: Callers, root = UI_FOLDER): void {
  const file = serveStatic({ root, precompressed: true });
  const page = serveStatic({ root, path: "index.html" });
  app.get(guard.declare("get", "/", "anyone"), async (c, next) => {
    const token = c.req.query("token");
    if (token === undefined) return next();
    // The page sees the token still in its address, and says that the link is no good.
    if (!(await callers.holderOf("token", token))) {
      return c.html(await readFile(path.join(root, "index.html"), "utf8"), 401);
    }
    startSession(c, token);
    return c.redirect("/", 303);
  });
  const views = guard.declare("get", "/*", "anyone");
  app.get(views, async (c) => {
    const found = await file(c, async () => {});
    if (!c.req.path.startsWith("/assets/")) return found ?? (await page(c, async () => {})) ?? c.notFound();
    found?.headers.set("Cache-Control", "public, max-age=31536000, immutable");
    return found ?? c.notFound();
  });
}
