import { describe, expect, test } from "vitest";
import { cliProject } from "../support/cli.js";
import { serveFiles } from "../support/server.js";

const FILES = { "dags/one.yml": "one:\n  tasks:\n    hello: { run: echo hello }\n" };

describe("dagfleet serve", () => {
  test("prints a sign-in link, is healthy, and keeps others off its port and its database", async () => {
    const server = await serveFiles(FILES);
    expect(server.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}\n$/);
    const health = await server.as(undefined).fetch("/healthz");
    expect([health.status, await health.json()]).toEqual([200, { status: "ok" }]);

    const [samePort, sameHome] = await Promise.all([
      cliProject(FILES, { env: { DAGFLEET_PORT: new URL(server.url).port } }).run("serve"),
      server.project.run("serve", "--port", "0"),
    ]);
    expect(samePort).toMatchObject({ status: 2, stderr: expect.stringContaining("the port is in use") });
    expect(sameHome).toMatchObject({ status: 2, stderr: expect.stringContaining("already using") });
    expect((await server.stop()).status).toBe(0);
  });
});
