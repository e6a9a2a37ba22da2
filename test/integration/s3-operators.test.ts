import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { HeadObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, expect, test } from "vitest";
import { copy } from "../../src/operators/clients/s3-transfers.js";
import { NASTY, runTasks } from "../operators/support.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { startS3 } from "../support/services.js";

const AWS = "airflow.providers.amazon.aws";
let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3?.stop());

const run = (tasks, options) => runTasks(tasks, { connections: { aws_default: s3.connection }, ...options });
/** Each task after the one before it. */
const inOrder = (tasks) =>
  Object.fromEntries(
    Object.entries(tasks).map(([id, task], index) => [
      id,
      { ...task, dependencies: Object.keys(tasks).slice(0, index) },
    ]),
  );

test("a row full of quotes stays text in a key, through every operator", async () => {
  // SeaweedFS reads a backslash as a slash.
  const name = NASTY.replace("\\", "");
  const key = "in/${{ row.name }}.txt";
  const ended = await run(
    inOrder({
      put: {
        operator: `${AWS}.operators.s3.S3CreateObjectOperator`,
        s3_bucket: "test",
        s3_key: key,
        data: "${{ row.name }}",
      },
      sense: { operator: `${AWS}.sensors.s3.S3KeySensor`, bucket_key: `s3://test/${key}` },
      match: {
        operator: "s3_key_sensor",
        bucket_name: "test",
        bucket_key: "i?/${{ row.name }}.*",
        wildcard_match: true,
      },
      copy: {
        operator: "s3_copy",
        source_bucket_key: `s3://test/${key}`,
        dest_bucket_key: `s3://test/${key}.copy`,
      },
      remove: { operator: "s3_delete", bucket: "test", keys: key },
      list: { operator: "s3_list", bucket: "test", prefix: "in/" },
      get: { operator: "s3_get", s3_bucket: "test", s3_key: `${key}.copy` },
      star: {
        operator: "s3_key_sensor",
        bucket_key: "s3://test/in/${{ row.star }}",
        wildcard_match: true,
        timeout: 0,
        soft_fail: true,
      },
    }),
    { row: { name, star: "*" } },
  );
  expect(ended.tasks.filter(({ state }) => state === "failed")).toEqual([]);
  expect(ended.task("list").result).toEqual([`in/${name}.txt.copy`]);
  expect(ended.task("get").result).toBe(name);
  expect(ended.states.star).toBe("skipped");
});

test("a large file goes up, across and down in parts", async () => {
  const bytes = randomBytes(20 * 2 ** 20);
  const folder = scratchFolder({ "big.bin": bytes, "small.txt": "small" });
  const ended = await run(
    inOrder({
      up: { operator: "s3_upload", filename: join(folder, "big.bin"), dest_key: "s3://test/big" },
      zip: {
        operator: "s3_upload",
        filename: join(folder, "small.txt"),
        dest_key: "s3://test/small.gz",
        gzip: true,
      },
      empty: { operator: "s3_put", s3_key: "s3://test/empty", data: "" },
      unzip: { operator: "s3_get", s3_key: "s3://test/small.gz" },
    }),
  );
  expect([ended.task("empty").log, await s3.text("test", "empty")]).toEqual(["", ""]);
  expect(gunzipSync(ended.task("unzip").result).toString()).toBe("small");
  const session = { client: s3.client, abortSignal: new AbortController().signal };
  await copy(session, { Bucket: "test", Key: "big" }, { Bucket: "test", Key: "big2" }, 6 * 2 ** 20);
  const tagOf = async (Key) => (await s3.client.send(new HeadObjectCommand({ Bucket: "test", Key }))).ETag;
  expect([await tagOf("big"), await tagOf("big2")]).toEqual([
    expect.stringMatching(/-3"$/),
    expect.stringMatching(/-4"$/),
  ]);
  const down = await run({
    down: { operator: "s3_download", s3_key: "s3://test/big2", filename: join(folder, "new/big.bin") },
  });
  expect(readFileSync(down.task("down").result).equals(bytes)).toBe(true);
});

test("listing and deleting go past one page", async () => {
  const keys = Array.from({ length: 1005 }, (_, index) => `many/${String(index).padStart(4, "0")}`);
  for (let at = 0; at < keys.length; at += 25)
    await Promise.all(keys.slice(at, at + 25).map((key) => s3.put("test", key, "x")));
  const list = { operator: "s3_list", bucket: "test", prefix: "many/" };
  const ended = await run(inOrder({ before: list, remove: { ...list, operator: "s3_delete" }, after: list }));
  expect([ended.task("before").result, ended.task("after").result]).toEqual([keys, []]);
});

test("what would lose data, or leave its folder, is refused", async () => {
  await s3.put("test", "there", "old");
  const folder = scratchFolder();
  const download = (filename, s3_key = "s3://test/there") => ({ operator: "s3_download", s3_key, filename });
  const ended = await run(
    {
      over: { operator: "s3_put", s3_key: "s3://test/there", data: "new" },
      all: { operator: "s3_delete", bucket: "test", prefix: "${{ row.empty }}" },
      some: { operator: "s3_delete", bucket: "test", prefix: "th${{ row.empty }}" },
      blank: { run: "echo" },
      output: { operator: "s3_delete", bucket: "test", prefix: "+blank" },
      none: { operator: "empty" },
      noEnd: { operator: "s3_delete", bucket: "test", prefix: "th", to_datetime: "+none" },
      noPrefix: { operator: "s3_delete", bucket: "test", prefix: "+none", from_datetime: "2020-01-01" },
      up: download(`${folder}/a/\${{ row.up }}`),
      whole: download("${{ row.whole }}"),
      missing: download(`${folder}/missing`, "s3://test/missing"),
      denied: { operator: "s3_key_sensor", bucket_key: "s3://test/there", aws_conn_id: "bad" },
    },
    {
      row: { empty: "", up: "../out", whole: `${folder}/out` },
      connections: { aws_default: s3.connection, bad: s3.connection.replace(s3.secretKey, "not-the-one") },
    },
  );
  expect(Object.fromEntries(ended.tasks.map(({ taskId, error }) => [taskId, error]))).toEqual({
    over: expect.stringMatching(/already exists/),
    all: expect.stringMatching(/would delete more/),
    some: expect.stringMatching(/would delete more/),
    blank: null,
    output: expect.stringMatching(/would delete every key/),
    none: null,
    noEnd: expect.stringMatching(/^to_datetime came out null/),
    noPrefix: expect.stringMatching(/^prefix came out null/),
    up: expect.stringMatching(/out of its folder/),
    whole: expect.stringMatching(/could name any file/),
    missing: expect.stringMatching(/^Cannot get s3:\/\/test\/missing: 404 NoSuchKey/),
    denied: expect.stringMatching(/403/),
  });
  expect(readdirSync(folder)).toEqual([]);
  expect(await s3.text("test", "there")).toBe("old");
});
