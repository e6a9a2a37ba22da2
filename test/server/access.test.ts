import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROLES } from "../../src/model/roles.js";
import { ROUTES } from "../../src/server/contract/index.js";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { rawStatus, reading, untilFile } from "./support.js";

const FILES = { "dags/one.yml": `one:\n  tasks:\n    show: { run: 'env; ${untilFile("never")}' }\n` };
const ADMIN_TOKEN = "a-chosen-token-of-some-length";

async function createToken(project, name, role) {
  return (await project.run("token", "create", name, "--role", role, "--json")).json.token;
}

test("every route is refused with no token, a wrong one, or too weak a role", async () => {
  const project = cliProject(FILES);
  const weaker = ROLES.slice(0, -1);
  const [server, ...tokens] = await Promise.all([
    startServer(project),
    ...weaker.map((role) => createToken(project, role, role)),
  ]);
  const routes = [
    ...Object.values(ROUTES).map((route) => ({
      ...route,
      path: `/api/v1${route.path.replace(/\{\w+\}/g, "1")}`,
    })),
    { method: "get", path: "/metrics", role: "viewer" },
  ];
  for (const { method, path, role, changesNothing } of routes) {
    const statusAs = async (token, headers) => {
      const response = await server.as(token).fetch(path, { method: method.toUpperCase(), headers });
      await response.body.cancel();
      return response.status;
    };
    const route = `${method} ${path}`;
    expect([await statusAs(undefined), await statusAs("wrong")], route).toEqual([401, 401]);
    expect(await statusAs(server.token, { origin: "http://127.0.0.1:1" }), route).toBe(403);
    for (const [rank, token] of [...tokens, server.token].entries()) {
      const allowed = rank < ROLES.indexOf(role) ? [403] : [200, 400, 404];
      expect(allowed, `${route} as ${ROLES[rank]}`).toContain(await statusAs(token));
    }
    // The walk takes each role from its route, so these hold the roles themselves in place.
    if (method !== "get" && !changesNothing) expect(role, route).not.toBe("viewer");
    if (role === "row_editor") expect(path).toMatch(/table/);
  }
  expect(routes.map(({ path }) => path)).toContain("/api/v1/events");
  expect(ROUTES.listAudit.role).toBe("admin");
  expect((await server.as(undefined).get("/no-such-route")).status).toBe(401);
  expect((await server.as(undefined).get(`/me?token=${server.token}`)).status).toBe(401);
});

test("the sign-in link gives a cookie, other sites are kept out, and no token reaches a log", async () => {
  const project = cliProject({ ...FILES, "dagfleet.config.yml": "allowed_hosts: [Fleet.Example.com]" });
  const secrets = { DAGFLEET_TOKEN: ADMIN_TOKEN, DAGFLEET_WEBHOOK: `http://127.0.0.1:1/${ADMIN_TOKEN}` };
  const server = await startServer(project, { env: { ...secrets, GATES: project.folder } });
  const visitor = server.as(undefined);
  const refused = await visitor.fetch("/?token=wrong");
  expect([refused.status, refused.headers.get("set-cookie")]).toEqual([401, null]);

  const { status, headers } = await visitor.fetch(`/?token=${ADMIN_TOKEN}`);
  expect([status, headers.get("location"), headers.get("cache-control")]).toEqual([303, "/", "no-store"]);
  expect(headers.get("set-cookie")).toMatch(/^dagfleet\d+=[0-9a-f]{64}; .*HttpOnly; SameSite=Strict/);
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self'; /);
  const [cookie] = headers.get("set-cookie").split(";");
  const page = async (headers) => (await visitor.fetch("/", { headers })).text();
  expect(await page({ cookie })).toContain('<script type="module" src="/assets/main-');
  expect(await page({})).toBe(await page({ cookie }));
  const me = await visitor.fetch("/api/v1/me", { headers: { cookie, origin: server.url } });
  expect(await me.json()).toMatchObject({ name: "admin", role: "admin" });
  expect((await server.as(cookie.split("=")[1]).get("/me")).status).toBe(401);
  expect((await server.post("/session")).headers.get("set-cookie")).toContain(cookie);
  expect((await server.call("DELETE", "/session")).headers.get("set-cookie")).toContain("Max-Age=0");

  const statusWith = (sent) => rawStatus(server, "/api/v1/me", sent);
  for (const host of ["localhost:9", "[::1]", "fleet.example.com"])
    expect(await statusWith({ host }), host).toBe(200);
  for (const host of ["other.example.com", "127.0.0.1.example.com", "192.0.2.1"])
    expect(await statusWith({ host }), host).toBe(403);
  expect(await statusWith({ origin: "https://fleet.example.com", "sec-fetch-site": "same-origin" })).toBe(
    200,
  );
  expect(await statusWith({ host: "fleet.example.com", origin: "https://fleet.example.com:9" })).toBe(403);
  for (const origin of ["https://other.example.com", "null"])
    expect(await statusWith({ origin }), origin).toBe(403);

  const { run_id } = (await server.post("/dags/one/runs")).json;
  const log = reading(await server.fetch(`/api/v1/runs/${run_id}/tasks/show/-1/log?follow=true`));
  await log.until(/GATES=/);
  await server.post(`/runs/${run_id}/cancel`);
  expect(await log.toEnd()).not.toContain(ADMIN_TOKEN);
  const { stdout, stderr } = await server.stop();
  expect(stdout + stderr).not.toContain(ADMIN_TOKEN);
  const lines = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(
    expect.objectContaining({ level: "warn", run_id, dag_id: "one", state: "failed" }),
  );
});

test("a named token is kept as a hash, and revoking it ends its cookie and its streams", async () => {
  const project = cliProject(FILES);
  const [server, token] = await Promise.all([
    startServer(project, { env: { GATES: project.folder } }),
    createToken(project, "ada", "Operator"),
  ]);
  const ada = server.as(token);
  const [cookie] = (await ada.post("/session")).headers.get("set-cookie").split(";");
  const { run_id } = (await ada.post("/dags/one/runs")).json;
  for (const file of readdirSync(project.path(".dagfleet")).filter((name) =>
    name.startsWith("dagfleet.db"),
  )) {
    const bytes = readFileSync(project.path(`.dagfleet/${file}`));
    for (const secret of [token, cookie.split("=")[1], server.token])
      expect(bytes.includes(secret)).toBe(false);
  }
  const [again, listed] = await Promise.all([
    project.run("token", "create", "ada"),
    project.run("token", "list", "--json"),
  ]);
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining("already a token") });
  expect(listed.json).toEqual([{ name: "ada", role: "operator", created_at: expect.any(String) }]);

  const events = reading(await server.as(undefined).fetch("/api/v1/events", { headers: { cookie } }));
  const log = reading(await ada.fetch(`/api/v1/runs/${run_id}/tasks/show/-1/log?follow=true`));
  const others = reading(await server.fetch("/api/v1/events"));
  const cutOff = Promise.all(
    [events, log].map((stream) => expect(stream.toEnd()).rejects.toThrow("terminated")),
  );
  expect((await project.run("token", "revoke", "ada")).status).toBe(0);
  await cutOff;
  expect((await ada.get("/me")).status).toBe(401);
  expect((await server.as(undefined).fetch("/api/v1/me", { headers: { cookie } })).status).toBe(401);
  await others.until(/event: change[\s\S]*event: change/);
  expect((await server.get("/audit")).json.items).toMatchObject([
    { action: "revoke_token", target: "ada", actor: expect.stringMatching(/^cli:/) },
    { action: "trigger", target: "one", actor: "ada", details: { run_id } },
    { action: "create_token", details: { role: "operator" } },
  ]);
});
