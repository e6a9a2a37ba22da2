import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { cookieFor } from "./secrets.js";

const COOKIE_SECONDS = 30 * 86_400;

export function bearerToken(c: Context): string | undefined {
  return /^bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}

export function sessionCookie(c: Context): string | undefined {
  return getCookie(c, cookieName(c));
}

export function startSession(c: Context, token: string): void {
  setCookie(c, cookieName(c), cookieFor(token), {
    httpOnly: true,
    sameSite: "Strict",
    secure: c.req.header("x-forwarded-proto")?.startsWith("https"),
    maxAge: COOKIE_SECONDS,
  });
}

export function endSession(c: Context): void {
  deleteCookie(c, cookieName(c));
}

/** Browsers share cookies between ports, so two servers on one machine need two names. */
function cookieName(c: Context): string {
  return `dagfleet${new URL(c.req.url).port}`;
}
