import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import type { ServerSettings } from "../../project/server-settings.js";
import { ApiError } from "../http/errors.js";

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);
}

/**
 * Refuses what another site makes a browser send: by pointing its own name at this machine (the Host is then
 * foreign), or by calling across from its own page (the Origin is).
 */
export function sameSiteOnly({ host, allowedHosts }: ServerSettings): MiddlewareHandler {
  // An address, unlike a name, cannot be pointed anywhere by its owner.
  const isOwn = (name: string): boolean =>
    isLoopback(name) ||
    allowedHosts.includes(name) ||
    (!isLoopback(host) && (name === host.toLowerCase() || isIP(name.replace(/^\[|\]$/g, "")) !== 0));
  return (c, next) => {
    const asked = parse(`http://${c.req.header("host") ?? ""}`);
    if (!asked || !isOwn(asked.hostname)) {
      const advice = "If the name is yours, add it to the setting allowed_hosts";
      throw new ApiError("forbidden", `this server does not answer to "${asked?.hostname ?? ""}". ${advice}`);
    }
    const given = c.req.header("origin");
    const origin = given === undefined ? asked : parse(given);
    // A proxy may rewrite the Host. Then the setting vouches for the name, and the browser for the port.
    const isProxied =
      allowedHosts.includes(origin?.hostname ?? "") && c.req.header("sec-fetch-site") === "same-origin";
    if (origin?.host !== asked.host && !isProxied) {
      const advice = "Behind a proxy, pass the Host header on as it came";
      throw new ApiError("forbidden", `a page from another origin may not call this server. ${advice}`);
    }
    return next();
  };
}

function parse(url: string): URL | undefined {
  return URL.canParse(url) ? new URL(url) : undefined;
}
