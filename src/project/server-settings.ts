import { durationFault, parseDuration } from "../core/duration.js";
import { UserError } from "../model/user-error.js";

export interface ServerSettings {
  readonly host: string;
  /** With 0, the system picks one. */
  readonly port: number;
  /** Names, beside loopback's, by which browsers may reach the server. In lower case, with no port. */
  readonly allowedHosts: readonly string[];
  readonly drainSeconds: number;
}

const DEFAULTS: ServerSettings = { host: "127.0.0.1", port: 8420, allowedHosts: [], drainSeconds: 60 };

/** How to read each, by its name in dagfleet.config.yml. A list comes with commas. */
export const SERVER_SETTINGS = {
  host: (text) => ({ host: text.trim().replace(/^\[(.*)\]$/, "$1") || DEFAULTS.host }),
  port(text, name) {
    if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return { port: Number(text) };
    throw new UserError(`${name} must be a number from 0 to 65535, not "${text}"`);
  },
  allowed_hosts: (text, name) => ({
    allowedHosts: text
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((host) => hostName(host, name)),
  }),
  drain_timeout(text, name) {
    const drainSeconds = parseDuration(text);
    if (drainSeconds === undefined) throw new UserError(`${name} "${text}" ${durationFault(text)}`);
    return { drainSeconds };
  },
} satisfies Record<string, (text: string, name: string) => Partial<ServerSettings>>;

/** Read only by `serve`: Kubernetes sets DAGFLEET_PORT to a URL, which must not stop other commands. */
export function serverSettings(
  configured: Partial<ServerSettings>,
  flags: Readonly<Partial<Record<keyof typeof SERVER_SETTINGS, string>>>,
  env: Readonly<Record<string, string | undefined>>,
): ServerSettings {
  const settings = { ...DEFAULTS, ...configured };
  for (const [name, read] of Object.entries(SERVER_SETTINGS)) {
    const flag = flags[name as keyof typeof SERVER_SETTINGS];
    const variable = `DAGFLEET_${name.toUpperCase()}`;
    if (flag !== undefined) Object.assign(settings, read(flag, `--${name}`));
    else if (env[variable]) Object.assign(settings, read(env[variable], variable));
  }
  return settings;
}

function hostName(text: string, setting: string): string {
  const url = text.includes("://") ? text : `http://${text}`;
  if (URL.canParse(url) && !text.includes("*")) return new URL(url).hostname;
  throw new UserError(`${setting} must list whole host names, such as dagfleet.example.com, not "${text}"`);
}
