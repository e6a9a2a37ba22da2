import { existsSync, statSync } from "node:fs";
import path from "node:path";
import type { Capacity } from "../core/dispatch/capacity.js";
import { type BrokerAddress, brokerAddress } from "../execute/broker/address.js";
import { DEFAULT_LIMITS, type Limits } from "../model/limits.js";
import { withholdKey } from "../store/given-key.js";
import { databaseUrl, withoutSecrets } from "../store/postgres/url.js";
import { type Bucket, copyFolder, isBucketUrl, parseBucket } from "./bucket-address.js";
import { CONFIG_FILE, readConfigFile, wholeNumber } from "./config-file.js";
import type { ServerSettings } from "./server-settings.js";

export type Env = Readonly<Record<string, string | undefined>>;

/** Every path is absolute. */
export interface Settings extends Capacity {
  /** A folder, or one file. */
  readonly dags: string;
  /** Set when the DAG folder is in S3. `dags` is then this machine's copy. */
  readonly bucket?: Bucket;
  /** `dags`, or the folder that it is in. */
  readonly dagsFolder: string;
  readonly defaults: string | undefined;
  readonly home: string;
  /** A PostgreSQL URL, which may hold a password. With none, the database is SQLite, in `home`. */
  readonly db: string | undefined;
  readonly python: string;
  /** With one, tasks run on `dagfleet worker` processes. */
  readonly broker?: BrokerAddress;
  readonly limits: Limits;
  readonly secretFiles: { readonly connections?: string; readonly variables?: string };
  /** Only what dagfleet.config.yml says: see `serverSettings`. */
  readonly server: Partial<ServerSettings>;
  /** Where dagfleet.config.yml was looked for, up to the one that was read. */
  readonly settingsFiles: readonly string[];
  readonly env: Env;
}

/** The settings that a flag or a `DAGFLEET_*` variable can give. */
export interface Flags {
  readonly dags?: string;
  readonly defaults?: string;
  readonly home?: string;
  readonly db?: string;
  readonly python?: string;
  readonly broker?: string;
  readonly connections_file?: string;
  readonly variables_file?: string;
  readonly parallelism?: string | number;
}

/** Flags come first, then `DAGFLEET_*` variables, then dagfleet.config.yml. */
export function loadSettings(flags: Flags, env: Env = process.env, cwd = process.cwd()): Settings {
  const given = (name: keyof Flags): string | undefined =>
    flags[name]?.toString() ?? (env[`DAGFLEET_${name.toUpperCase()}`] || undefined);
  const givenPath = (name: keyof Flags): string | undefined => {
    const value = given(name);
    return value === undefined ? undefined : path.resolve(cwd, value);
  };
  const givenDags = isBucketUrl(given("dags") ?? "") ? given("dags") : givenPath("dags");
  const folders = new Set(projectFolders(givenDags ?? path.join(cwd, "dags"), cwd));
  const places = [...folders].map((folder) => path.join(folder, CONFIG_FILE));
  const configFile = places.find((file) => existsSync(file));
  const config = configFile ? readConfigFile(configFile) : {};
  const source = givenDags ?? config.dags ?? path.join(cwd, "dags");
  const home = givenPath("home") ?? config.home ?? path.join(cwd, ".dagfleet");
  const bucket = isBucketUrl(source) ? parseBucket(source) : undefined;
  const dags = bucket ? copyFolder(bucket, home) : source;
  const db = given("db");
  const python = given("python");
  const parallelism = given("parallelism");
  const broker = given("broker");
  return {
    dags,
    bucket,
    dagsFolder: folderOf(dags),
    defaults: givenPath("defaults") ?? config.defaults,
    home,
    db: db === undefined ? config.db : databaseUrl(db),
    python: python?.includes("/")
      ? path.resolve(cwd, python)
      : (python ?? config.python ?? findPython(source, cwd)),
    broker: broker === undefined ? config.broker : brokerAddress(broker),
    parallelism:
      parallelism === undefined ? (config.parallelism ?? 32) : wholeNumber(parallelism, "parallelism"),
    pools: config.pools ?? new Map(),
    rateLimits: config.rateLimits ?? new Map(),
    limits: { ...DEFAULT_LIMITS, ...config.limits },
    secretFiles: {
      connections: givenPath("connections_file") ?? config.connectionsFile,
      variables: givenPath("variables_file") ?? config.variablesFile,
    },
    server: config.server ?? {},
    settingsFiles: configFile ? places.slice(0, places.indexOf(configFile) + 1) : places,
    env,
  };
}

/** Tasks inherit this process's environment, and could print it to any viewer. */
export function withholdSecrets(): void {
  const { env } = process;
  withholdKey();
  delete env.DAGFLEET_BROKER;
  if (!env.DAGFLEET_DB) return;
  // The rest stays, so that a task which calls dagfleet does not turn to an SQLite database unawares.
  try {
    env.DAGFLEET_DB = withoutSecrets(databaseUrl(env.DAGFLEET_DB));
  } catch {
    env.DAGFLEET_DB = "not a URL";
  }
}

function folderOf(dags: string): string {
  return statSync(dags, { throwIfNoEntry: false })?.isFile() ? path.dirname(dags) : dags;
}

/** Where a project's own files may be, nearest to the DAGs first. */
function projectFolders(dags: string, cwd: string): string[] {
  if (isBucketUrl(dags)) return [cwd];
  const folder = folderOf(dags);
  return [folder, path.dirname(folder), cwd];
}

function findPython(dags: string, cwd: string): string {
  const inVenvs = projectFolders(dags, cwd).map((folder) => path.join(folder, ".venv", "bin", "python"));
  return inVenvs.find((file) => existsSync(file)) ?? "python3";
}
