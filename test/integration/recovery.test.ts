import { execFileSync } from "node:child_process";
import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { sqliteBackend } from "../../src/store/sqlite.js";
import { survivesKills } from "../support/crashes.js";
import { serveFiles } from "../support/server.js";

test("a run ends the same after 100 kills of the server", () => survivesKills(100, 2));

test("a server that cannot write says so, starts nothing, and carries on once it can", async () => {
  const server = await serveFiles({
    "dags/a.yml": `
a:
  tasks:
    first: { run: "echo first >> ran.txt; until test -e go; do sleep 0.02; done; echo done" }
    second: { run: "echo second >> ran.txt", dependencies: [first] }
`,
  });
  const { project } = server;
  const limitFileSize = (bytes) =>
    execFileSync("prlimit", ["--pid", String(server.child.pid), `--fsize=${bytes}:`]);
  const { run_id } = (await project.run("trigger", "a", "--json")).json;
  await vi.waitFor(() => project.read("ran.txt"), { timeout: 60_000 });

  // To the server this is a full disk: no file can grow.
  limitFileSize(1);
  project.write({ go: "" });
  await server.printed(/No new work can start: the database cannot be written/);
  expect((await server.fetch("/healthz")).status).toBe(503);
  expect(project.read("ran.txt")).toBe("first\n");

  limitFileSize("unlimited");
  expect((await server.runEnded(run_id)).state).toBe("success");
  expect(project.read("ran.txt")).toBe("first\nsecond\n");
  await server.stop();
  const { db } = sqliteBackend(project.path(".dagfleet"));
  expect((await sql`pragma integrity_check`.execute(db)).rows).toEqual([{ integrity_check: "ok" }]);
  await db.destroy();
});
