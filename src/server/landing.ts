import { html } from "hono/html";
import type { Caller } from "./access/callers.js";

/** The page at `/`. It tells a visitor who is not signed in nothing about this server. */
export function landingPage(caller: Caller | undefined): ReturnType<typeof html> {
  const body = caller
    ? html`<p>You are signed in as <b>${caller.name}</b>, with the role ${caller.role}.</p>
<p>dagfleet has no web interface. Use its command line, or its API, which this browser can now read:</p>
<ul>
<li><a href="/api/v1/overview">An overview</a></li>
<li><a href="/api/v1/dags">DAGs</a></li>
<li><a href="/api/v1/runs">Runs</a></li>
<li><a href="/api/v1/config">Errors in the config, and held changes</a></li>
<li><a href="/api/v1/openapi.json">Every route, as OpenAPI</a></li>
</ul>`
    : html`<p>You are not signed in. Open the link that <code>dagfleet serve</code> printed.</p>`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>dagfleet</title>
<h1>dagfleet</h1>
${body}
</html>
`;
}
