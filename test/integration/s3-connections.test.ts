import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { httpServer, runTasks } from "../operators/support.js";
import { makeCertificate } from "../support/certificate.js";
import { scratchFolder } from "../support/scratch-folder.js";

const connectionTo = (endpoint_url) =>
  JSON.stringify({ conn_type: "aws", login: "test-id", password: "test-secret", extra: { endpoint_url } });

test("a private certificate is trusted for a large upload too, and only when asked", async () => {
  const folder = scratchFolder({ "large.bin": "x".repeat(3_000_000) });
  const { certificate: cert, key } = makeCertificate(folder, "IP:127.0.0.1");
  const sizes = [];
  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    async (sent, response) => {
      sizes.push((await buffer(sent)).length);
      response.end();
    },
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const filename = join(folder, "large.bin");
  const upload = { operator: "s3_upload", filename, dest_key: "s3://bucket/key", replace: true };
  const run = await runTasks(
    { trusted: { ...upload, verify: cert }, unchecked: { ...upload, verify: false }, plain: upload },
    { connections: { aws_default: connectionTo(`https://127.0.0.1:${server.address().port}`) } },
  );
  expect(run.states).toEqual({ trusted: "success", unchecked: "success", plain: "failed" });
  expect(sizes).toEqual([3_000_000, 3_000_000]);
});

test("a request that S3 throttles is made five times, and then fails", async () => {
  const server = await httpServer((_, response) =>
    response.writeHead(503).end("<Error><Code>SlowDown</Code><Message>Reduce your rate.</Message></Error>"),
  );
  const run = await runTasks(
    { get: { operator: "s3_get", s3_key: "s3://bucket/key" } },
    { connections: { aws_default: connectionTo(server.url) } },
  );
  expect(run.task("get").error).toMatch(/503 SlowDown: Reduce your rate/);
  expect(server.requests).toHaveLength(5);
});
