import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { httpServer, NASTY, runTasks } from "./support.js";

const http = (endpoint, more) => ({ operator: "http", method: "GET", endpoint, ...more });
const JSON_TYPE = { "Content-Type": "application/json" };

test("a row full of quotes stays text in a path, a query, a header and a body", async () => {
  const server = await httpServer();
  const name = "${{ row.name }}";
  const run = await runTasks(
    {
      get: http(`get/${name}/x?a=${name}&b=\${{ row.name | urlencode }}`, {
        data: { c: name },
        headers: { "X-Name": name },
      }),
      json: http("json", { method: "POST", headers: JSON_TYPE, data: { deep: [name] } }),
      text: http("text", {
        method: "POST",
        headers: JSON_TYPE,
        data: `{"a": "${name}", "b": \${{ row.name | tojson }}}`,
      }),
      form: {
        operator: "airflow.operators.http_operator.SimpleHttpOperator",
        endpoint: "form",
        data: { a: name },
      },
      host: http("${{ row.host }}"),
      up: http("a/${{ row.up }}/b"),
      lines: http("lines", { headers: { "X-Name": "${{ row.lines }}" } }),
    },
    {
      row: { name: NASTY, host: "@127.0.0.1:1/", up: "..", lines: "a\r\nX-Other: b" },
      connections: { http_default: server.url },
    },
  );
  const [get] = server.at("/get");
  const url = new URL(get.url, server.url);
  expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "get", NASTY, "x"]);
  expect(Object.fromEntries(url.searchParams)).toEqual({ a: NASTY, b: NASTY, c: NASTY });
  expect(Buffer.from(get.headers["x-name"], "latin1").toString()).toBe(NASTY);
  expect(JSON.parse(server.at("/json")[0].body)).toEqual({ deep: [NASTY] });
  expect(JSON.parse(server.at("/text")[0].body)).toEqual({ a: NASTY, b: NASTY });
  expect(new URLSearchParams(server.at("/form")[0].body).get("a")).toBe(NASTY);
  expect(server.at("/%40127.0.0.1%3A1%2F")).toHaveLength(1);
  expect(run.task("get").result).toBe("ok");
  expect(run.task("up").error).toMatch(/cannot have \. or \.\./);
  expect(run.task("lines").error).toMatch(/line break/);
  expect(server.requests).toHaveLength(5);
});

test("Retry-After uses no try but not for ever, and a time-out closes the request", async () => {
  const server = await httpServer(({ url }, response) => {
    const isBusy = url === "/never" || server.at(url).length < 3;
    if (url === "/long") response.writeHead(429, { "retry-after": "86400" }).end("tomorrow");
    else if (url !== "/hangs") response.writeHead(isBusy ? 429 : 200, { "retry-after": "1" }).end("done");
  });
  const run = await runTasks(
    {
      ...{ soon: http("soon"), never: http("never"), long: http("long") },
      sensor: http("sensor", { operator: "http_sensor" }),
      hangs: http("hangs", { execution_timeout: 4, dependencies: ["soon"] }),
    },
    { connections: { http_default: server.url } },
  );
  expect(run.task("soon")).toMatchObject({ result: "done", tries: 1 });
  expect(run.task("sensor")).toMatchObject({ state: "success", tries: 1 });
  expect(server.at("/never")).toHaveLength(21);
  expect(run.task("long").error).toMatch(/answered 429 Too Many Requests: tomorrow/);
  expect(run.task("hangs").error).toBe("Timed out after 4 s");
  await server.at("/hangs")[0].closed;
});

test("checks and filters get the response, and credentials stay with their host", async () => {
  const other = await httpServer();
  const server = await httpServer(({ url }, response) => {
    if (url === "/v1/moved") response.writeHead(302, { location: `${other.url}/there` }).end();
    else
      response
        .writeHead(url === "/v1/late" && server.at(url).length < 3 ? 404 : 200)
        .end('{"n": 9007199254740993}');
  });
  const run = await runTasks(
    {
      python: http("a", {
        response_check_lambda: "lambda r: r.json()['n'] > 1 and r.headers['Date']",
        response_filter: "./f.py#n",
      }),
      node: http("b", { response_check: "./f.ts#isEmpty" }),
      late: { operator: "airflow.providers.http.sensors.http.HttpSensor", endpoint: "late" },
      moved: http("moved"),
    },
    {
      connections: { http_default: `http://me:pass%2Fword@127.0.0.1:${server.port}/v1?X-Api-Key=abcdefgh` },
      files: {
        "f.py": "def n(response):\n    return response.json()['n']\n",
        "f.ts": "export const isEmpty = ({ json }) => json.n === undefined",
      },
    },
  );
  expect(run.task("python").result).toBe(9007199254740993n);
  expect(run.task("node").error).toBe("The response_check returned false");
  expect(server.at("/v1/late")).toHaveLength(3);
  expect(server.requests[0].headers).toMatchObject({
    authorization: `Basic ${btoa("me:pass/word")}`,
    "x-api-key": "abcdefgh",
  });
  expect(JSON.stringify(other.requests[0].headers)).not.toMatch(/Basic|abcdefgh/);
});

test("a scheme in capitals is a scheme, so no key goes out in the clear", async () => {
  const server = await httpServer();
  const fields = { conn_type: "http", host: "127.0.0.1", port: server.port, schema: "HTTPS" };
  const run = await runTasks({ get: http("a") }, { connections: { http_default: JSON.stringify(fields) } });
  expect(run.task("get").error).toContain(`GET https://127.0.0.1:${server.port}/a:`);
  expect(server.requests).toEqual([]);
});

test("a request keeps none of a browser's rules, and goes through a proxy with no tunnel", async () => {
  const proxy = await httpServer();
  const server = await httpServer(({ url }, response) => {
    if (url === "/locked") response.writeHead(407).end("sign in");
    else if (url === "/silent") response.write("half");
    else if (url === "/round") response.writeHead(302, { location: "/round" }).end("again");
    else response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("packed"));
  });
  const run = await runTasks(
    {
      named: http("named", { headers: { Host: "shop.test" } }),
      head: http("head", { method: "HEAD" }),
      unread: http("unread", { do_xcom_push: false }),
      locked: http("locked"),
      round: http("round"),
      silent: http("silent", { extra_options: { timeout: 1 } }),
      endless: http("round", { extra_options: { max_redirects: -1 } }),
      proxied: http("proxied", { extra_options: { proxies: { http: proxy.url } } }),
    },
    { connections: { http_default: server.url } },
  );
  expect(run.task("named").result).toBe("packed");
  expect(server.at("/named")[0].headers.host).toBe("shop.test");
  expect(server.at("/named")[0].headers).not.toHaveProperty("sec-fetch-mode");
  expect(run.states).toMatchObject({ head: "success", unread: "success" });
  expect(run.task("locked").error).toMatch(/answered 407 .*: sign in/);
  expect(run.task("silent").error).toMatch(/The server was silent for 1 s/);
  expect(run.task("round").error).toMatch(/redirected more than 30 times/);
  expect(run.task("endless").error).toMatch(/max_redirects must be a whole number/);
  expect(proxy.requests.map(({ url }) => url)).toEqual([`${server.url}/proxied`]);
});
