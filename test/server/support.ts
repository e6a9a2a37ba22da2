import { request } from "node:http";
import { expect } from "vitest";
import { ROUTES } from "../../src/server/contract/index.js";

/** A task that prints, and then lasts until the test writes this file in the DAG folder. */
export const untilFile = (name) => `until [ -e "$GATES/${name}" ]; do sleep 0.02; done`;

/** Calls a route by its operation id, and holds a good answer to the route's own schema. */
export function callerOf(server) {
  return async (name, { query, body, ...params } = {}) => {
    const route = ROUTES[name];
    const path = route.path.replace(/\{(\w+)\}/g, (_, param) => encodeURIComponent(params[param]));
    const search = new URLSearchParams(
      Object.entries(query ?? {}).flatMap(([key, value]) => [value].flat().map((each) => [key, each])),
    );
    const answer = await server.call(route.method.toUpperCase(), `${path}?${search}`, body);
    expect(answer.status, answer.text).toBe(route.status ?? 200);
    if (route.contentType) return answer;
    // Parsing drops what the schema lacks, so this also finds a field that it does not describe.
    expect(route.response.parse(answer.json)).toEqual(answer.json);
    return answer.json;
  };
}

/** Every item of a list, fetched `limit` at a time. */
export async function allPages(call, name, input, limit) {
  const items = [];
  for (let cursor = []; cursor !== null; ) {
    const page = await call(name, { ...input, query: { ...input.query, limit, cursor } });
    items.push(...page.items);
    cursor = page.next_cursor;
  }
  return items;
}

/** Reads a response as it comes. `until(pattern)` gives all the text so far once it matches. */
export function reading(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  const more = async () => {
    const { done, value } = await reader.read();
    text += value ?? "";
    return !done;
  };
  return {
    async until(pattern) {
      while (!text.match(pattern))
        if (!(await more())) throw new Error(`It ended without ${pattern}: ${text}`);
      return text;
    },
    async toEnd() {
      while (await more());
      return text;
    },
    close: () => reader.cancel(),
  };
}

/** `fetch` would not send another Host, or a path with dots in it. */
export function rawStatus(server, path, headers) {
  const { hostname, port } = new URL(server.url);
  return new Promise((resolve, reject) => {
    const sent = { authorization: `Bearer ${server.token}`, ...headers };
    request({ hostname, port, path, headers: sent }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}
