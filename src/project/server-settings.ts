import { durationFault, parseDuration } from "../core/duration.js";
import { UserError } from "../model/user-error.js";

export interface ServerSettings {
  readonly host: string;
  /** How long a change to the config waits that takes something away, in case its writer has only paused. */
  readonly settleSeconds: number;
  /** With 0, the system picks one. */
  readonly port: number;
  /** Names, beside loopback's, by which browsers may reach the server. In lower case, with no port. */
  readonly allowedHosts: readonly string[];
  readonly drainSeconds: number;
  /** How often a DAG folder in S3 is listed. */
  readonly syncSeconds: number;
  /** Where alerts go. Often a secret. */
  readonly webhook?: string;
  readonly digestSeconds: number;
  readonly lateAfterSeconds?: number;
  readonly retentionSeconds?: number;
}

const SHORTEST_SYNC_SECONDS = 0.1;

const DEFAULTS: ServerSettings = {
  host: "127.0.0.1",
  port: 8420,
  allowedHosts: [],
  drainSeconds: 60,
  digestSeconds: 10,
  settleSeconds: 3,
  syncSeconds: 5,
};

/** How to read each, by its name in dagfleet.config.yml. A list comes with commas. */
export const SERVER_SETTINGS = {
  host: (text) => ({ host: text.trim().replace(/^\[(.*)\]$/, "$1") || DEFAULTS.host }),
  settle_time(text, name) {
    const settleSeconds = parseDuration(text);
    if (settleSeconds === undefined) throw new UserError(`${name} "${text}" ${durationFault(text)}`);
    return { settleSeconds };
  },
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
  drain_timeout: (text, name) => ({ drainSeconds: seconds(text, name) }),
  sync_interval: (text, name) => ({ syncSeconds: Math.max(seconds(text, name), SHORTEST_SYNC_SECONDS) }),
  webhook(text, name) {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return { webhook: text };
    throw new UserError(`${name} must be an http or https URL, with no user or password before the host`);
  },
  digest_window: (text, name) => ({ digestSeconds: seconds(text, name) }),
  late_after: (text, name) => ({ lateAfterSeconds: seconds(text, name) }),
  retention(text, name) {
    // A bare 30 would be seconds, where days are surely meant.
    if (!/[a-z]/i.test(text)) throw new UserError(`${name} needs its unit, as in 90d, not "${text}"`);
    const [, count] = /^\s*([\d.]+) ?m\s*$/i.exec(text) ?? [];
    if (count)
      throw new UserError(`${name} "${text}" could be minutes or months: write ${count}min, or days`);
    return { retentionSeconds: seconds(text, name) };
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

function seconds(text: string, name: string): number {
  const duration = parseDuration(text);
  if (duration === undefined) throw new UserError(`${name} "${text}" ${durationFault(text)}`);
  return duration;
}

function hostName(text: string, setting: string): string {
  const url = text.includes("://") ? text : `http://${text}`;
  if (URL.canParse(url) && !text.includes("*")) return new URL(url).hostname;
  throw new UserError(`${setting} must list whole host names, such as dagfleet.example.com, not "${text}"`);
}
