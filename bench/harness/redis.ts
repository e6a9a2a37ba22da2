import { noteVersion } from "./machine.js";
import { run, type Started, start, whileUp } from "./processes.js";
import { temporaryFolder } from "./scope.js";
import { freePort, until } from "./wait.js";

export interface RedisServer {
  readonly server: Started;
  readonly url: string;
}

/** A throw-away server on 127.0.0.1, with Redis's default settings. It ends with the current scope. */
export async function startRedis(): Promise<RedisServer> {
  const port = await freePort();
  const server = await start(["redis-server", "--bind", "127.0.0.1", "--port", String(port)], {
    cwd: temporaryFolder(),
  });
  await whileUp(
    [server],
    until(() => server.output().includes("Ready to accept connections")),
  );
  noteVersion("Redis", /v=(\S+)/.exec(await run(["redis-server", "--version"]))?.[1] ?? "unknown");
  return { server, url: `redis://127.0.0.1:${port}` };
}
