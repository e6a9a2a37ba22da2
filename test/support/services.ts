/** Real servers for tests, each on 127.0.0.1 and in a folder of its own. Start one in `beforeAll`, and `stop` it after. */
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
/** SeaweedFS also listens this far above each of its ports. */
const GRPC_OFFSET = 10_000;

/**
 * Gives `{url, port, password, query(text, values, url), newDatabase(), restart(options), stop()}`. `url` is also a
 * connection's URI, and `query` gives rows. `newDatabase` gives the URL of an empty one, which sorts text as English
 * does. `restart({signal, meanwhile})` resolves once it answers again: SIGINT stops it cleanly, and SIGQUIT as a crash.
 */
export async function startPostgres() {
  const { default: pg } = await import("pg");
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  const programs = dirname(
    program(
      "initdb",
      versions.map((version) => join(DEBIAN_POSTGRES, version, "bin")),
    ),
  );
  const folder = mkdtempSync(join(tmpdir(), "dagfleet-postgres-"));
  const [password, port] = [randomUUID(), await freePort()];
  writeFileSync(join(folder, "password"), password);
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const owner = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const options = { cwd: folder, ...owner };
  const access = ["--username=test", "--pwfile=password", "--auth=scram-sha-256"];
  execFileSync(
    join(programs, "initdb"),
    ["-D", "data", "-E", "UTF8", "--locale=C", "--no-sync", ...access],
    options,
  );
  const args = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const url = `postgres://test:${password}@127.0.0.1:${port}/postgres`;
  const query = async (text, values, database = url) => {
    const client = new pg.Client(database);
    await client.connect();
    return client
      .query(text, values)
      .then(({ rows }) => rows)
      .finally(() => client.end());
  };
  const start = () => serve(join(programs, "postgres"), args, options, "SIGQUIT", () => query("select 1"));
  let stop = await start();
  const restart = async ({ signal = "SIGINT", meanwhile = async () => {} } = {}) => {
    await stop.keepingData(signal);
    try {
      await meanwhile();
    } finally {
      stop = await start();
    }
  };
  const newDatabase = async () => {
    const name = `test_${randomUUID().slice(0, 8)}`;
    await query(`create database ${name} template template0 locale_provider icu icu_locale 'en-US'`);
    return url.replace(/postgres$/, name);
  };
  return { url, port, password, query, newDatabase, restart, stop: () => stop() };
}

/**
 * Gives `{endpoint, accessKey, secretKey, connection, client, put(bucket, key, body), text(bucket, key), stop()}`.
 * `connection` is the text for `AIRFLOW_CONN_…`, and `client` an `S3Client`.
 */
export async function startS3(buckets = ["test"]) {
  const sdk = await import("@aws-sdk/client-s3");
  const weed = program("weed");
  const folder = mkdtempSync(join(tmpdir(), "dagfleet-s3-"));
  const [accessKey, secretKey] = ["test", randomUUID()];
  const identity = {
    name: "test",
    credentials: [{ accessKey, secretKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  const ports = new Set();
  while (ports.size < 4) ports.add(await freePortPair());
  const [master, volume, filer, s3] = ports;
  const args = `server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.port=${master}
    -volume.port=${volume} -filer.port=${filer} -master.volumeSizeLimitMB=64 -volume.max=100 -volume.preStopSeconds=0
    -s3 -s3.port=${s3} -s3.port.iceberg=0 -s3.config=s3.json`.split(/\s+/);
  const endpoint = `http://127.0.0.1:${s3}`;
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  const client = new sdk.S3Client({ endpoint, region: "us-east-1", forcePathStyle: true, credentials });
  const put = (Bucket, Key, Body) => client.send(new sdk.PutObjectCommand({ Bucket, Key, Body }));
  const text = async (Bucket, Key) =>
    (await client.send(new sdk.GetObjectCommand({ Bucket, Key }))).Body.transformToString();
  // It answers well before it can store anything.
  const isReady = async () => {
    for (const Bucket of buckets) {
      await client
        .send(new sdk.HeadBucketCommand({ Bucket }))
        .catch(() => client.send(new sdk.CreateBucketCommand({ Bucket })));
      await put(Bucket, "ready", "x".repeat(4096));
      await client.send(new sdk.DeleteObjectCommand({ Bucket, Key: "ready" }));
    }
  };
  const stop = await serve(weed, args, { cwd: folder }, "SIGKILL", isReady);
  const connection = JSON.stringify({
    conn_type: "aws",
    login: accessKey,
    password: secretKey,
    extra: { endpoint_url: endpoint },
  });
  return { endpoint, accessKey, secretKey, connection, client, put, text, stop };
}

/** Gives `{url, port, password, client, restart(), stop()}`. It keeps nothing on disk, so a restart empties it. */
export async function startRedis(name = process.env.REDIS_SERVER ?? "redis-server") {
  const { Redis } = await import("ioredis");
  const [password, port] = [randomUUID(), await freePort()];
  const url = `redis://:${password}@127.0.0.1:${port}`;
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--requirepass", password, "--save", ""];
  const client = new Redis(url, { retryStrategy: () => 50 }).on("error", () => {});
  const start = () => {
    const cwd = mkdtempSync(join(tmpdir(), "dagfleet-redis-"));
    return serve(program(name, [], false), args, { cwd }, "SIGKILL", () => client.ping());
  };
  let end = await start();
  const restart = async (meanwhile) => {
    await end();
    await meanwhile?.();
    end = await start();
  };
  const stop = () => {
    client.disconnect();
    return end();
  };
  return { url, port, password, client, restart, stop };
}

/** Resolves once `probe` does, to a function that ends the server and removes its folder. */
async function serve(file, args, options, signal, probe) {
  const child = spawn(file, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  let output = "";
  child.stderr.on("data", (bytes) => {
    output = (output + bytes).slice(-4000);
  });
  const keepingData = async (how) => {
    child.kill(how);
    await exited;
  };
  const stop = async () => {
    await keepingData(signal);
    rmSync(options.cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  stop.keepingData = keepingData;
  for (const deadline = Date.now() + 180_000; ; await sleep(200)) {
    try {
      await probe();
      return stop;
    } catch (error) {
      if (child.exitCode === null && Date.now() < deadline) continue;
      await stop();
      throw new Error(`${file} did not come up:\n${output}`, { cause: error });
    }
  }
}

/** Debian's redis-server is a link, and acts by the name that it is called. */
function program(name, moreFolders = [], followsLinks = true) {
  const files = [...process.env.PATH.split(delimiter), ...moreFolders].map((folder) => join(folder, name));
  const found = files.find((file) => existsSync(file));
  if (found) return followsLinks ? realpathSync(found) : found;
  throw new Error(`${name} is not on the PATH. The scripts in .ci/install add it.`);
}

export async function freePort(wanted = 0) {
  const server = createServer().listen(wanted, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Both are below the range from which the system hands ports out. */
async function freePortPair() {
  const port = 12_000 + Math.floor(Math.random() * 9_000);
  return Promise.all([freePort(port), freePort(port + GRPC_OFFSET)]).then(() => port, freePortPair);
}
