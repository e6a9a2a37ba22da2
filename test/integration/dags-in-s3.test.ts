import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { parseBucket } from "../../src/project/bucket-address.js";
import { BucketCopy } from "../../src/project/bucket-copy.js";
import { reading } from "../server/support.js";
import { cliProject } from "../support/cli.js";
import { sharedServices, startCluster, trigger } from "../support/cluster.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { startServer } from "../support/server.js";
import { startS3 } from "../support/services.js";

const FLEET = `
ticker_\${{ row.symbol }}:
  for_each: { rows: tickers.csv, key: symbol }
  tasks:
    fetch: { call: ./code/tasks.py#fetch, args: { symbol: "\${{ row.symbol }}" } }
`;
const LONE = "lone:\n  tasks:\n    hello: { run: echo hello }\n";
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

const s3 = await startS3();
afterAll(() => s3.stop());

const services = sharedServices();

const remove = (Key) => s3.client.send(new DeleteObjectCommand({ Bucket: "test", Key }));

async function upload(prefix, files) {
  for (const [name, text] of Object.entries(files)) await s3.put("test", `${prefix}/${name}`, text);
}

/** S3 behind a proxy. `refuse(url)` fails a request, and `rewrite` changes a listing. */
async function unreliableS3() {
  const link = { refuse: () => false, rewrite: (xml) => xml, listings: 0 };
  const proxy = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    const isListing = url.includes("list-type");
    if (isListing) link.listings++;
    if (link.refuse(url)) return outgoing.writeHead(403).end("<Error><Code>AccessDenied</Code></Error>");
    const passed = request(s3.endpoint + url, { method, headers }, async (answer) => {
      if (!isListing) return answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      outgoing.end(link.rewrite(Buffer.concat(await answer.toArray()).toString()));
    });
    passed.end();
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  link.env = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${proxy.address().port}`,
    AWS_ACCESS_KEY_ID: s3.accessKey,
    AWS_SECRET_ACCESS_KEY: s3.secretKey,
    AWS_EC2_METADATA_DISABLED: "true",
    DAGFLEET_SYNC_INTERVAL: "0.2",
    DAGFLEET_SETTLE_TIME: "0",
  };
  link.afterListings = (count) => {
    const wanted = link.listings + count;
    return eventually(() => expect(link.listings).toBeGreaterThanOrEqual(wanted));
  };
  return link;
}

async function copyOf(prefix) {
  const link = await unreliableS3();
  for (const [name, value] of Object.entries(link.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = join(scratchFolder(), "copy", "dags");
  return { link, folder, copy: new BucketCopy(parseBucket(`s3://test/${prefix}`), folder) };
}

const dagIds = async (server) => (await server.get("/dags")).json.items.map(({ dag_id }) => dag_id);

test("a server follows the bucket, and no fault in a listing retires a DAG", async () => {
  await upload("live", {
    "fleet.yml": FLEET,
    "lone.yml": LONE,
    "tickers.csv": "symbol\nAAPL\n",
    "code/tasks.py": "def fetch(symbol):\n    return symbol.lower()\n",
  });
  await upload("live-not", { "other.yml": LONE.replace("lone", "other") });
  const link = await unreliableS3();
  const project = cliProject({}, { env: { ...link.env, DAGFLEET_DAGS: "s3://test/live/" } });
  const server = await startServer(project);
  expect(await dagIds(server)).toEqual(["lone", "ticker_AAPL"]);

  await upload("live", { "tickers.csv": "symbol\nAAPL\nMSFT\n" });
  const all = ["lone", "ticker_AAPL", "ticker_MSFT"];
  await eventually(async () => expect(await dagIds(server)).toEqual(all));
  expect((await project.run("run", "ticker_MSFT", "--json")).json.tasks[0].return_value).toBe("msft");
  const table = await server.get(`/fleets/${encodeURIComponent("ticker_${{ row.symbol }}")}/table`);
  expect(table.json.reason).toContain("a copy of s3://test/live");

  const faults = async () => (await server.get("/config")).json.diagnostics.map(({ message }) => message);
  link.refuse = () => true;
  await eventually(async () => expect((await faults()).join()).toContain("s3://test/live cannot be listed"));
  link.refuse = () => false;
  for (const rewrite of [
    (xml) => xml.replace(/<Contents>.*<\/Contents>/s, ""),
    (xml) => xml.replace("<IsTruncated>false", "<IsTruncated>true"),
    (xml) => xml.replace(/<Contents>((?!<Contents>).)*?lone\.yml.*?<\/Contents>/s, ""),
  ]) {
    link.rewrite = rewrite;
    await link.afterListings(3);
    await server.post("/config/reload");
    expect(await dagIds(server)).toEqual(all);
  }

  link.rewrite = (xml) => xml;
  await remove("live/lone.yml");
  await eventually(async () => expect(await dagIds(server)).toEqual(all.slice(1)));
  expect(await faults()).toEqual([]);
}, 120_000);

test("a worker with a copy of its own runs what was just uploaded, and a standby shows its log as it goes", async () => {
  await upload("crew", { "lone.yml": LONE });
  const link = await unreliableS3();
  const cluster = await startCluster(services, {}, { ...link.env, DAGFLEET_DAGS: "s3://test/crew" });
  await cluster.serve();
  const [standby] = await Promise.all([
    cluster.serve(),
    cluster.worker([], { DAGFLEET_SYNC_INTERVAL: "1h" }),
  ]);
  await upload("crew", {
    "code/tasks.py": "def fetch(symbol):\n    return symbol.lower()\n",
    "tickers.csv": "symbol\nAAPL\n",
    "fleet.yml": FLEET,
    "typed.dag.ts": `
import { existsSync } from "node:fs";
import { dag, task } from "dagfleet";
export default dag("typed", {}, () => {
  task("talk", async () => {
    console.log("so far");
    while (!existsSync("go")) await new Promise((wake) => setTimeout(wake, 20));
    console.log("the end");
  });
});`,
  });
  expect((await standby.runEnded(await trigger(standby, "ticker_AAPL"))).state).toBe("success");

  const runId = await trigger(standby, "typed");
  await standby.until(`/runs/${runId}/tasks/talk/-1`, ({ state }) => state === "running");
  const log = reading(await standby.fetch(`/api/v1/runs/${runId}/tasks/talk/-1/log?follow=true`));
  await log.until(/so far/);
  cluster.project.write({ go: "" });
  await log.until(/the end/);
  await log.close();
  expect((await standby.runEnded(runId)).state).toBe("success");

  const table = await standby.get(`/fleets/${encodeURIComponent("ticker_${{ row.symbol }}")}/table`);
  expect(table.json.reason).toContain("a copy of s3://test/crew");
}, 120_000);

test("a server that starts on an old copy deploys nothing until S3 answers", async () => {
  await upload("old", { "lone.yml": LONE, "new.yml": LONE.replace("lone", "newer") });
  const link = await unreliableS3();
  const project = cliProject({}, { env: { ...link.env, DAGFLEET_DAGS: "s3://test/old" } });
  await (await startServer(project)).stop();
  const copies = join(project.folder, ".dagfleet", "s3");
  writeFileSync(
    join(copies, readdirSync(copies)[0], "dags", "new.yml"),
    "# As it was before the DAG came.\n",
  );

  link.refuse = () => true;
  const server = await startServer(project);
  await server.post("/config/reload");
  expect(await dagIds(server)).toEqual(["lone", "newer"]);
  await upload("old", { "third.yml": LONE.replace("lone", "third") });
  link.refuse = () => false;
  await eventually(async () => expect(await dagIds(server)).toEqual(["lone", "newer", "third"]));
}, 120_000);

test("a wrong prefix or bucket is named", async () => {
  const project = cliProject({}, { env: (await unreliableS3()).env });
  const [list, serve] = await Promise.all([
    project.run("list", "--dags", "s3://test/typo"),
    project.run("serve", "--port", "0", "--dags", "s3://test/typo"),
  ]);
  for (const { status, stderr } of [list, serve]) {
    expect(stderr).toContain("s3://test/typo holds no files");
    expect(status).toBe(2);
  }
});

test("a listing of several pages is copied whole, and not at all when a page fails", async () => {
  const names = Array.from({ length: 1010 }, (_, index) => `${index}.txt`);
  for (let at = 0; at < names.length; at += 50)
    await Promise.all(names.slice(at, at + 50).map((name) => s3.put("test", `many/${name}`, name)));
  const { link, folder, copy } = await copyOf("many");
  link.refuse = (url) => url.includes("continuation-token");
  await expect(copy.sync()).rejects.toThrow("cannot be listed");
  expect(existsSync(folder)).toBe(false);
  link.refuse = () => false;
  expect(await copy.sync()).toEqual([]);
  expect(readdirSync(folder).sort()).toEqual(names.sort());
}, 120_000);

test("a file keeps its old name until the new one can be read, and what tasks wrote stays", async () => {
  await upload("moved", { "a/old name é.yml": LONE });
  const { link, folder, copy } = await copyOf("moved");
  await copy.sync();
  writeFileSync(join(folder, "result.csv"), "1");
  await upload("moved", { "new.yml": LONE });
  await remove("moved/a/old name é.yml");
  link.refuse = (url) => url.includes("new.yml");
  expect(await copy.sync()).toEqual([expect.stringContaining("s3://test/moved/new.yml cannot be copied")]);
  expect(readFileSync(join(folder, "a/old name é.yml"), "utf8")).toBe(LONE);
  link.refuse = () => false;
  await copy.sync();
  expect(readdirSync(folder).sort()).toEqual(["new.yml", "result.csv"]);
});

test("a key cannot lead out of the copy", async () => {
  await upload("escape", { "fine.yml": LONE, "out.yml": LONE });
  const { link, folder, copy } = await copyOf("escape");
  link.rewrite = (xml) => xml.replace("escape/out.yml", "escape/../out.yml");
  expect(await copy.sync()).toEqual([]);
  expect(readdirSync(folder)).toEqual(["fine.yml"]);
  expect(existsSync(join(folder, "../out.yml"))).toBe(false);
});
