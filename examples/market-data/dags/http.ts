import type { TaskContext } from "dagfleet";
import { setting } from "./settings.ts";

export interface Answer {
  status: number;
  headers: Headers;
  body: string;
}

interface Options {
  headers?: Record<string, string>;
  redirect?: "follow" | "manual";
}

/** Any status is an answer. It throws only when no whole answer comes in time. */
export async function get(url: URL, context: TaskContext, options: Options = {}): Promise<Answer> {
  const seconds = Number(await setting("request_seconds", context));
  const headers = { "user-agent": await setting("user_agent", context), ...options.headers };
  const timeout = AbortSignal.timeout(seconds * 1000);
  try {
    const response = await fetch(url, { ...options, headers, signal: timeout });
    return { status: response.status, headers: response.headers, body: await response.text() };
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    const why = timeout.aborted ? `within ${seconds} s` : `(${message})`;
    throw new Error(`No answer from ${url.host} ${why}`, { cause: error });
  }
}
