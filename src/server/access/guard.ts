import type { Context, MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { mayActAs, type Role } from "../../model/roles.js";
import { ApiError } from "../http/errors.js";
import type { HttpEnv } from "../http/handler.js";
import type { Caller, Callers } from "./callers.js";
import { bearerToken, sessionCookie } from "./session.js";

/** Stands before every route, and lets a request through only to one that has declared who may call it. */
export class Guard {
  private readonly declared = new Map<string, Role | "anyone">();

  constructor(private readonly callers: Callers) {}

  /** Returns the path, to be given to the router. */
  declare(method: string, path: string, who: Role | "anyone"): string {
    this.declared.set(`${method.toUpperCase()} ${path}`, who);
    return path;
  }

  /** Must be the last middleware, since it takes what comes after it for the route. */
  readonly check: MiddlewareHandler<HttpEnv> = async (c, next) => {
    const route = matchedRoutes(c)[c.req.routeIndex + 1];
    const needed = route && this.declared.get(`${route.method} ${route.path}`);
    if (needed === "anyone") return next();
    const caller = await this.callerOf(c);
    if (!route) throw noSuchRoute(c);
    if (!needed) throw new ApiError("forbidden", "this route declares no role, so it is closed to all");
    if (!mayActAs(caller.role, needed)) {
      throw new ApiError(
        "forbidden",
        `this needs the role ${needed}, and "${caller.name}" has the role ${caller.role}`,
      );
    }
    c.set("caller", caller);
    return next();
  };

  private async callerOf(c: Context): Promise<Caller> {
    const hasHeader = c.req.header("authorization")?.toLowerCase().startsWith("bearer");
    const secret = hasHeader ? bearerToken(c) : sessionCookie(c);
    if (!secret) {
      const ways = "open the link that dagfleet serve printed, or send a token as Authorization: Bearer";
      throw new ApiError("unauthenticated", `sign in first: ${ways}`);
    }
    const caller = await this.callers.holderOf(hasHeader ? "token" : "cookie", secret);
    if (!caller) throw unknownToken();
    return caller;
  }
}

export function unknownToken(): ApiError {
  const causes = "it is mistyped or revoked, or was printed before the server last started";
  return new ApiError("unauthenticated", `the token is not known: ${causes}`);
}

export function noSuchRoute(c: Context): ApiError {
  return new ApiError("not_found", `there is no route ${c.req.method} ${c.req.path}`);
}
