import type { Context } from "hono";
import type { HttpEnv, Parts } from "./handler.js";

/**
 * A response that lasts. `produce` is run only as fast as the client reads, and its signal is aborted when the
 * client leaves or its token is revoked.
 */
export function streamed(
  c: Context<HttpEnv>,
  { streams }: Parts,
  headers: Record<string, string>,
  produce: (signal: AbortSignal) => AsyncGenerator<string | Uint8Array>,
): Response {
  const signal = streams.watch(c.get("caller"), c.env.outgoing);
  const chunks = produce(signal);
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await chunks.next().catch((error) => {
          if (signal.aborted) return { done: true, value: undefined } as const;
          throw error;
        });
        if (done) controller.close();
        else controller.enqueue(typeof value === "string" ? Buffer.from(value) : value);
      },
    },
    { highWaterMark: 0 },
  );
  signal.addEventListener("abort", () => void chunks.return(undefined).catch(() => {}));
  // The last two have the headers sent before the first chunk, and keep nginx from holding chunks back.
  return c.body(body, 200, { ...headers, "Transfer-Encoding": "chunked", "X-Accel-Buffering": "no" });
}
