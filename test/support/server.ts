import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { cliProject } from "./cli.js";

/**
 * A real `dagfleet serve` on a free port, in a project from `cliProject`. It is stopped when the test ends.
 *
 *     const server = await startServer(project);
 *     const { status, json } = await server.get("/dags");
 *
 * A path is under `/api/v1`; `server.fetch` takes any other. `server.as(token)` calls with another token.
 */
export async function startServer(project, { args = [], env = {} } = {}) {
  const cli = project.withEnv(env).start("serve", "--port", "0", ...args);
  const [link, url, printedToken] = await cli.printed(/(http:\/\/\S+)\/\?token=(\S+)\n/);
  const token = env.DAGFLEET_TOKEN ?? printedToken;
  const stop = (signal = "SIGTERM") => {
    cli.child.kill(signal);
    return cli.ended;
  };
  // Its tasks must be gone before their folder is removed.
  onTestFinished(() => stop("SIGINT"));
  return {
    ...cli,
    ...client(url, token),
    project,
    url,
    link,
    token,
    stop,
    as: (other) => client(url, other),
  };
}

/** A new project with these files, and its server. */
export function serveFiles(files, options) {
  return startServer(cliProject(files), options);
}

function client(url, token) {
  const send = (path, { headers, ...init } = {}) =>
    fetch(url + path, {
      redirect: "manual",
      ...init,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    });
  /** A body that is text is sent as it is. */
  const call = async (method, path, body) => {
    const response = await send(`/api/v1${path}`, {
      method,
      ...(body !== undefined && {
        body: typeof body === "string" ? body : JSON.stringify(body),
        headers: { "content-type": "application/json" },
      }),
    });
    const text = await response.text();
    const { status, headers } = response;
    return Object.defineProperty({ status, headers, text }, "json", { get: () => JSON.parse(text) });
  };
  /** Asks for a path until `isMet(json)`, and gives that JSON. */
  const until = async (path, isMet) => {
    for (const deadline = Date.now() + 60_000; ; await sleep(25)) {
      const answer = await call("GET", path);
      if (answer.status === 200 && isMet(answer.json)) return answer.json;
      if (Date.now() > deadline) throw new Error(`${path} never met ${isMet}: ${answer.text.slice(0, 2000)}`);
    }
  };
  return {
    fetch: send,
    call,
    until,
    get: (path) => call("GET", path),
    post: (path, body = {}) => call("POST", path, body),
    runEnded: (runId) => until(`/runs/${runId}`, (run) => run.ended_at !== null),
  };
}
