import { describe, expect, test } from "vitest";
import { serverSettings } from "../../src/project/server-settings.js";
import { readable } from "../../src/server/log.js";
import { cliProject } from "../support/cli.js";
import { serveFiles, startServer } from "../support/server.js";
import { untilFile } from "./support.js";

const FILES = { "dags/one.yml": "one:\n  tasks:\n    hello: { run: echo hello }\n" };

describe("dagfleet serve", () => {
  test("prints a sign-in link, is healthy, and keeps others off its port and its database", async () => {
    const server = await serveFiles(FILES);
    expect(server.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}\n$/);
    const health = await server.as(undefined).fetch("/healthz");
    expect([health.status, await health.json()]).toEqual([200, { status: "ok", role: "leader" }]);

    const [samePort, sameHome] = await Promise.all([
      cliProject(FILES, { env: { DAGFLEET_PORT: new URL(server.url).port } }).run("serve"),
      server.project.run("serve", "--port", "0"),
    ]);
    expect(samePort).toMatchObject({ status: 2, stderr: expect.stringContaining("the port is in use") });
    expect(sameHome).toMatchObject({ status: 2, stderr: expect.stringContaining("already using") });
    expect((await server.stop()).status).toBe(0);
  });

  test("a drain ends at a second signal, at its time-out, or when the running tasks have", async () => {
    const project = cliProject({
      "dags/one.yml": `one:
  tasks:
    slow: { run: '${untilFile("go")}' }
    next: { run: "true", dependencies: [slow] }`,
    });
    let run = "";
    const draining = async (tries, env) => {
      const server = await startServer(project, { env: { GATES: project.folder, ...env } });
      run ||= `/runs/${(await server.post("/dags/one/runs")).json.run_id}`;
      await server.until(`${run}/tasks/slow/-1`, (task) => task.state === "running" && task.tries === tries);
      server.child.kill("SIGTERM");
      await server.printed(/Waiting for the running tasks/);
      return server;
    };
    expect((await (await draining(1, { DAGFLEET_DRAIN_TIMEOUT: "1h" })).stop("SIGTERM")).status).toBe(0);
    expect((await (await draining(2, { DAGFLEET_DRAIN_TIMEOUT: "10ms" })).ended).status).toBe(0);

    const patient = await draining(3);
    expect((await patient.get(run)).json.state).toBe("running");
    project.write({ go: "" });
    expect((await patient.ended).status).toBe(0);
    expect((await project.run("status", "--json")).json.tasks).toMatchObject([
      { task_id: "slow", state: "success", tries: 3 },
      { task_id: "next", state: "pending" },
    ]);
  });

  test("a flag beats a variable, which beats the file, and a bad value names its source", () => {
    const env = { DAGFLEET_PORT: "2", DAGFLEET_ALLOWED_HOSTS: "https://A.example.com:8443/, b.example.com" };
    expect(serverSettings({ port: 1, drainSeconds: 5 }, { port: "3" }, env)).toMatchObject({
      host: "127.0.0.1",
      port: 3,
      drainSeconds: 5,
      allowedHosts: ["a.example.com", "b.example.com"],
    });
    expect(serverSettings({ port: 1 }, {}, env).port).toBe(2);
    expect(() => serverSettings({}, {}, { DAGFLEET_PORT: "70000" })).toThrow(
      "DAGFLEET_PORT must be a number",
    );
    expect(() => serverSettings({}, {}, { DAGFLEET_ALLOWED_HOSTS: "*" })).toThrow("whole host names");
  });

  test("on a terminal, a task's text can neither start a line nor send a control code", () => {
    const entry = {
      level: "warn",
      time: "2026-03-15T06:00:00Z",
      msg: "A run\nfailed.",
      dag_id: "a",
      error: "\u009b2J x",
    };
    expect(readable(entry, false).slice(9)).toBe('warn  A run\\x0afailed. dag_id=a error="\\x9b2J x"\n');
  });
});
