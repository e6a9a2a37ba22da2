// Plain fetch, not yahoo-finance2: that library gives a 404 and a 401 as errors with no status, never renews
// an expired crumb, has no time-out and fixes the cookie's address. Those are the cases that matter here.
import type { TaskContext } from "dagfleet";
import { type Answer, get } from "../http.ts";
import { setting } from "../settings.ts";
import { backOff, forgetRefusals } from "./refusals.ts";

type Query = Record<string, string>;

interface Session {
  cookie: string;
  crumb: string;
}

/** Workers stay warm, so one session serves many tasks. */
let session: Session | undefined;

export async function ask(
  path: string,
  query: Query,
  context: TaskContext,
  cookie?: string,
): Promise<Answer> {
  const url = new URL((await setting("yahoo_url", context)).replace(/\/$/, "") + path);
  url.search = new URLSearchParams(query).toString();
  const answer = await get(url, context, { headers: cookie === undefined ? {} : { cookie } });
  const service = cookie === undefined ? "prices" : "profiles";
  if (answer.status === 429) await backOff(service, answer, context);
  // A crumb is no data: Yahoo may hand those out and refuse all else.
  if (Object.keys(query).length > 0) await forgetRefusals(service, context);
  return answer;
}

/** For the addresses that want a cookie and its crumb, which expire after some minutes. */
export async function askWithCrumb(path: string, query: Query, context: TaskContext): Promise<Answer> {
  const askWith = ({ cookie, crumb }: Session) => ask(path, { ...query, crumb }, context, cookie);
  const answer = session && (await askWith(session));
  if (answer && answer.status !== 401) return answer;
  session = await openSession(context);
  return askWith(session);
}

/** The part of a JSON answer under `name`. A page from a proxy, or any other stranger, is an error. */
export function partOf<Part>(answer: Answer, name: string): Part {
  const isJson = answer.headers.get("content-type")?.includes("json");
  const part: Part | undefined = isJson ? JSON.parse(answer.body)[name] : undefined;
  if (!part) throw unexpected(answer);
  return part;
}

export function unexpected({ status, body }: Answer): Error {
  return new Error(`Yahoo answered ${status}: ${body.slice(0, 200).trim()}`);
}

async function openSession(context: TaskContext): Promise<Session> {
  // This page is a 404, but it sets the cookie.
  const page = await get(new URL(await setting("yahoo_cookie_url", context)), context, {
    redirect: "manual",
  });
  if (page.status === 429) await backOff("profiles", page, context);
  const cookies = page.headers.getSetCookie().map((line) => line.split(";")[0]);
  if (cookies.length === 0) throw new Error(`Yahoo set no cookie (status ${page.status})`);
  const cookie = cookies.join("; ");
  const answer = await ask("/v1/test/getcrumb", {}, context, cookie);
  if (answer.status !== 200 || !/^[^\s<]+$/.test(answer.body.trim())) throw unexpected(answer);
  return { cookie, crumb: answer.body.trim() };
}
