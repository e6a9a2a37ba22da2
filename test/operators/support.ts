import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { runDag } from "../../src/testing/index.js";
import { scratchFolder, writeFiles } from "../support/scratch-folder.js";

export const NASTY = `O'Brien "x"; --/* %s %% ? :a $1 \\ #&=+ é`;

/** Runs tasks that are given as data. With `row`, the DAG is that row's. */
export async function runTasks(tasks, { row, files, folder = scratchFolder(files), ...options } = {}) {
  const id = row ? "d${{ row.id }}" : "d1";
  const fleet = row && { for_each: { rows: [{ id: 1, ...row }], key: "id" } };
  writeFiles(folder, { ...files, "dag.yml": JSON.stringify({ [id]: { ...fleet, tasks } }) });
  return runDag(join(folder, "dag.yml"), "d1", options);
}

/** A server that keeps what it is sent. `answer(request, response)` may leave the response open. */
export async function httpServer(answer = (_, response) => response.end("ok")) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await text(request), closed: once(response, "close") };
    requests.push(seen);
    answer(seen, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  const at = (start) => requests.filter(({ url }) => url.startsWith(start));
  return { port, url: `http://127.0.0.1:${port}`, requests, at };
}
