import type { ServerResponse } from "node:http";
import type { Caller, Callers } from "./callers.js";

/** The responses that are still being sent, so that a revoked token loses those too. */
export class OpenStreams {
  private readonly open = new Map<ServerResponse, Caller>();

  constructor(private readonly callers: Callers) {}

  get size(): number {
    return this.open.size;
  }

  /** The signal is aborted when the response closes, for whatever reason. */
  watch(caller: Caller, response: ServerResponse): AbortSignal {
    if (response.closed) return AbortSignal.abort();
    const closing = new AbortController();
    this.open.set(response, caller);
    response.once("close", () => {
      this.open.delete(response);
      closing.abort();
    });
    // The token may have gone since the guard looked.
    void this.review(response, caller);
    return closing.signal;
  }

  endRevoked(): void {
    for (const [response, caller] of this.open) void this.review(response, caller);
  }

  /** A stream that cannot be vouched for ends too. Its client comes back through the guard. */
  private async review(response: ServerResponse, { proof }: Caller): Promise<void> {
    if (!(await this.callers.find(proof).catch(() => undefined))) response.destroy();
  }
}
