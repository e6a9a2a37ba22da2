import { spawn } from "node:child_process";
import { once } from "node:events";
import { sql } from "kysely";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/project/open-store.js";
import { storeSuite } from "../store/suite.js";
import { startRelay } from "../support/relay.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { startPostgres } from "../support/services.js";

const postgres = await startPostgres();
afterAll(() => postgres.stop());
vi.stubEnv("DAGFLEET_SECRET_KEY", "a key for tests");

const SOON = { timeout: 30_000 };
const newPlace = async () => ({ home: scratchFolder(), db: await postgres.newDatabase() });
const event = (target) => ({ at: 1, actor: "a", action: "b", target });
const targetsIn = async (store) => (await store.audit.list({}, 100)).map(({ target }) => target).reverse();

async function open(place) {
  const store = await openStore(place);
  onTestFinished(() => store.close());
  return store;
}

/** A process that holds the lock "x", and whose `fenced` store is fenced by it. `code` freezes it. */
async function frozenChild(place, code) {
  const script = `import { openStore } from "./dist/project/open-store.js";
    import { sql } from "kysely";
    const store = await openStore(JSON.parse(process.argv[1]));
    const fenced = store.under({ fence: await store.tryLock("x") });
    const record = (to, target) => to.audit.record({ at: 1, actor: "a", action: "b", target });
    const freeze = () => { console.log("freezing"); process.kill(process.pid, "SIGSTOP"); };
    await (async () => { ${code} })().then(() => console.log("wrote"), (error) => console.log(error.message));
    await store.close();`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, JSON.stringify(place)], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return async () => {
    child.kill("SIGCONT");
    return String((await once(child.stdout, "data"))[0]);
  };
}

describe("as any store", () => storeSuite(newPlace));

test("commits are synced, even where the database's default is not to", async () => {
  const place = await newPlace();
  await postgres.query(`alter database ${new URL(place.db).pathname.slice(1)} set synchronous_commit = off`);
  const store = await open(place);
  const { rows } = await store.transaction(({ db }) => sql`show synchronous_commit`.execute(db));
  expect(rows).toEqual([{ synchronous_commit: "on" }]);
});

test.for(["cut before", "cut after"])("a commit that is %s is applied once", async (fate) => {
  const place = await newPlace();
  const relay = await startRelay(place.db);
  const store = await open({ ...place, db: relay.url });
  let cuts = 0;
  const cutNextCommit = () => {
    const before = cuts;
    relay.onRequest = (text) => (cuts === before && text.includes("commit\0") && ++cuts ? fate : undefined);
  };
  cutNextCommit();
  await store.transaction(({ audit }) => audit.record(event("in a transaction")));
  cutNextCommit();
  await store.audit.record(event("alone"));
  expect([cuts, await targetsIn(store)]).toEqual([2, ["in a transaction", "alone"]]);
});

test("reads, writes, locks and the bell outlast a crash of the server", async () => {
  const place = await newPlace();
  const store = await open(place);
  const lock = await store.tryLock("x");
  const [reach, heard] = [[], vi.fn()];
  store.watchReach((fault) => reach.push(fault !== undefined));
  await store.bell.listen(heard);
  let waiting = Promise.resolve([]);
  await postgres.restart({
    signal: "SIGQUIT",
    async meanwhile() {
      waiting = Promise.all([store.under({ fence: lock }).audit.record(event("late")), store.runs.latest()]);
      const error = await store
        .under({ patienceMs: 0 })
        .runs.latest()
        .catch((thrown) => thrown);
      expect(store.isPassingFault(error)).toBe(true);
      expect(JSON.stringify([error, error.stack])).not.toContain(postgres.password);
      await expect.poll(() => reach, SOON).toEqual([true]);
    },
  });
  await waiting;
  await expect.poll(() => [reach, heard.mock.calls.length], SOON).toEqual([[true, false], 1]);
  expect([await targetsIn(store), lock.lost.aborted]).toEqual([["late"], false]);
});

describe("a process that stands still", () => {
  const GIVEN_UP = /given up for dead/;
  const takeOver = async (store) => {
    await expect.poll(() => store.tryLock("x"), SOON).toBeDefined();
    await store.audit.record(event("successor"));
  };

  test("loses its lock and its writes, wherever it stopped, and holds nobody up", async () => {
    const stops = [
      `await record(fenced, "before"); freeze(); await record(fenced, "zombie");`,
      `await record(fenced, "before");
       await fenced.transaction(async (inside) => { await record(inside, "zombie"); freeze(); });`,
      // The server is left sending an answer, which none of its own time-outs covers.
      `await record(fenced, "before");
       await fenced.transaction(async (inside) => {
         await record(inside, "zombie");
         setTimeout(freeze, 100);
         await sql\`select pg_sleep(0.5), repeat('x', 50000000)\`.execute(inside.db);
       });`,
    ];
    await Promise.all(
      stops.map(async (code) => {
        const place = await newPlace();
        const store = await open(place);
        const thaw = await frozenChild(place, code);
        await takeOver(store);
        expect(await thaw()).toMatch(GIVEN_UP);
        expect(await targetsIn(store)).toEqual(["before", "successor"]);
      }),
    );
  });

  test("because its connections fell silent opens new ones, and keeps a lock that nobody asked for", async () => {
    const place = await newPlace();
    const relay = await startRelay(place.db);
    const store = await open({ ...place, db: relay.url });
    const fenced = store.under({ fence: await store.tryLock("x") });
    relay.silenceAll();
    await fenced.audit.record(event("through"));
    expect(await targetsIn(store)).toEqual(["through"]);
  });
});
