import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { postgresFiles } from "../../src/store/postgres/files.js";
import { postgresBackend } from "../../src/store/postgres/index.js";
import { sqliteBackend } from "../../src/store/sqlite.js";
import { Store } from "../../src/store/store.js";
import { cliProject } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { startPostgres } from "../support/services.js";

const MB = 1024 * 1024;
const LOG = "runs/r1/logs/task-0/try-1.log";
const postgres = await startPostgres();
afterAll(() => postgres.stop());

const inPostgres = async (home) => postgresBackend(await postgres.newDatabase(), home);

async function filesOf(backendIn) {
  const store = await Store.open(await backendIn(scratchFolder()));
  onTestFinished(() => store.close());
  return store.files;
}

describe.each([
  ["a folder", sqliteBackend],
  ["PostgreSQL", inPostgres],
])("run files in %s", (_, backendIn) => {
  test("give back any range of any bytes", async () => {
    const files = await filesOf(backendIn);
    const bytes = randomBytes(20 * MB + 5);
    await files.write("runs/r1/outputs/a.json", bytes);
    expect(await files.size("runs/r1/outputs/a.json")).toBe(bytes.length);
    for (const range of [
      [],
      [0, 1],
      [MB - 1, MB + 1],
      [MB, 2 * MB],
      [3, 19 * MB],
      [20 * MB, 30 * MB],
      [7, 7],
    ]) {
      const read = await buffer(files.read("runs/r1/outputs/a.json", ...range));
      expect(read.equals(bytes.subarray(...range)), String(range)).toBe(true);
    }
  });

  test("show a log while it is open, and add to it when it is opened again", async () => {
    const files = await filesOf(backendIn);
    const text = async () => String(await buffer(files.read(LOG)));
    expect([await files.size(LOG), await text()]).toEqual([0, ""]);
    const first = files.openLog(LOG, MB);
    first.append(Buffer.from("one\0\n"));
    await vi.waitFor(async () => expect(await text()).toBe("one\0\n"), 30_000);
    const second = files.openLog(LOG, MB);
    first.append(Buffer.from("two\n"));
    second.append(Buffer.from("three\n"));
    await Promise.all([first.close(), second.close()]);
    expect(await text()).toBe("one\0\ntwo\nthree\n");
  });

  test("keep many logs apart, and go with their run", async () => {
    const files = await filesOf(backendIn);
    const logs = Array.from({ length: 40 }, (_, index) => ({
      name: `runs/r${index % 2}/logs/${index}.log`,
      bytes: randomBytes(index % 10 === 0 ? 3 * MB : index),
    }));
    await Promise.all(
      logs.map(({ name, bytes }) => {
        const log = files.openLog(name, 10 * MB);
        log.append(bytes);
        return log.close();
      }),
    );
    for (const { name, bytes } of logs)
      expect((await buffer(files.read(name))).equals(bytes), name).toBe(true);
    await files.removeRuns(["r0"]);
    expect([await files.size(logs[2].name), await files.size(logs[3].name)]).toEqual([0, 3]);
  });
});

test("a log that is written while PostgreSQL restarts arrives whole", async () => {
  const files = await filesOf(inPostgres);
  const log = files.openLog(LOG, MB);
  log.append(Buffer.from("before\n"));
  const restarted = postgres.restart();
  log.append(Buffer.from("during\n"));
  await Promise.all([log.close(), restarted]);
  expect(String(await buffer(files.read(LOG)))).toBe("before\nduring\n");
});

async function workersFiles(stopping) {
  const url = await postgres.newDatabase();
  await (await Store.open(await postgresBackend(url, scratchFolder()))).close();
  return () => postgresFiles(url, scratchFolder(), stopping);
}

test("a worker's log and output outlast an outage of ten minutes, but not its own stop", async () => {
  const stopping = new AbortController();
  const [files, stoppedFiles] = [(await workersFiles())(), (await workersFiles(stopping.signal))()];
  const complaints = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => void vi.restoreAllMocks());
  let written: Promise<unknown> | undefined;
  await postgres.restart({
    async meanwhile() {
      const log = files.openLog(LOG, MB);
      log.append(Buffer.from("during\n"));
      written = Promise.all([log.close(), files.write("runs/r1/outputs/a.json", Buffer.from("[]"))]);
      await vi.waitFor(() => expect(complaints.mock.calls.join()).toContain("wait for the database"));
      const now = performance.now.bind(performance);
      const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 600_000);
      await vi.waitUntil(() => clock.mock.calls.length > 8, 30_000);
      const abandoned = stoppedFiles.write(LOG, Buffer.from("never"));
      stopping.abort();
      await expect(abandoned).rejects.toThrow("cannot connect");
    },
  });
  await written;
  expect([await files.size(LOG), await files.size("runs/r1/outputs/a.json")]).toEqual([7, 2]);
});

test("several machines add to one log at once, and lose nothing", async () => {
  const newMachine = await workersFiles();
  const write = async (files) => {
    for (let count = 0; count < 50; count++) {
      const log = files.openLog(LOG, MB);
      log.append(Buffer.from("line\n"));
      await log.close();
    }
  };
  await Promise.all([newMachine(), newMachine(), newMachine()].map(write));
  expect(String(await buffer(newMachine().read(LOG)))).toBe("line\n".repeat(150));
});

test("another machine reads a run's logs and large outputs", async () => {
  const env = { DAGFLEET_DB: await postgres.newDatabase(), DAGFLEET_SECRET_KEY: "a key for tests" };
  const files = {
    "dags/a.yml":
      "a:\n  tasks:\n    make: { call: ./a.py#make }\n    use: { call: ./a.py#use, args: { text: +make } }\n",
    "dags/a.py":
      "def make():\n    print('made')\n    return 'é' * 2_000_000\n\ndef use(text):\n    return len(text)\n",
  };
  const [one, other] = [cliProject(files, { env }), cliProject({}, { env })];
  expect((await one.run("run", "a")).status).toBe(0);
  expect(readdirSync(one.path(".dagfleet"))).not.toContain("runs");
  expect((await other.run("logs", "a", "make")).stdout).toBe("made\n");
  const { tasks } = (await other.run("status", "a", "--json")).json;
  expect(tasks.map(({ return_value }) => return_value.length ?? return_value)).toEqual([
    2_000_000, 2_000_000,
  ]);
});
