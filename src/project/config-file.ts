import path from "node:path";
import { Diagnostics } from "../compile/diagnostics.js";
import { describeNode, type Entry, isNull, type Node, readYamlFile } from "../compile/yaml/index.js";
import { type BrokerAddress, brokerAddress } from "../execute/broker/address.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { DEFAULT_LIMITS, type LimitName, type Limits } from "../model/limits.js";
import { parseRate, type Rate } from "../model/rate.js";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";
import { databaseUrl } from "../store/postgres/url.js";
import { isBucketUrl } from "./bucket-address.js";
import { SERVER_SETTINGS, type ServerSettings } from "./server-settings.js";

export const CONFIG_FILE = "dagfleet.config.yml";

export interface Config {
  dags?: string;
  defaults?: string;
  home?: string;
  db?: string;
  python?: string;
  broker?: BrokerAddress;
  connectionsFile?: string;
  variablesFile?: string;
  parallelism?: number;
  pools?: Map<string, number>;
  rateLimits?: Map<string, Rate>;
  limits?: Partial<Limits>;
  server?: Partial<ServerSettings>;
}

/** Faults in files that keep a command from starting. */
export class ConfigError extends UserError {
  constructor(
    message: string,
    readonly diagnostics: readonly Diagnostic[],
  ) {
    super(message);
  }
}

export function wholeNumber(text: string, name: string): number {
  const digits = text.replace(/(?<=\d)[_,](?=\d{3})/g, "");
  if (!/^[1-9]\d*$/.test(digits))
    throw new UserError(`${name} must be a whole number of 1 or more, not "${text}"`);
  return Number(digits);
}

/** Paths in the file are relative to it. */
export function readConfigFile(file: string): Config {
  const diagnostics = new Diagnostics();
  const read = new ConfigReader(diagnostics);
  const resolve = (text: string): string => path.resolve(path.dirname(file), text);
  const keys: Record<string, (entry: Entry) => Config> = {
    dags: (entry) => ({ dags: read.scalar(entry, (text) => (isBucketUrl(text) ? text : resolve(text))) }),
    defaults: (entry) => ({ defaults: read.scalar(entry, resolve) }),
    home: (entry) => ({ home: read.scalar(entry, resolve) }),
    db: (entry) => ({ db: read.scalar(entry, databaseUrl) }),
    python: (entry) => ({
      python: read.scalar(entry, (text) => (text.includes("/") ? resolve(text) : text)),
    }),
    broker: (entry) => ({ broker: read.scalar(entry, brokerAddress) }),
    connections_file: (entry) => ({ connectionsFile: read.scalar(entry, resolve) }),
    variables_file: (entry) => ({ variablesFile: read.scalar(entry, resolve) }),
    parallelism: (entry) => ({ parallelism: read.scalar(entry, wholeNumber) }),
    pools: (entry) => ({ pools: read.each(entry, wholeNumber) }),
    rate_limits: (entry) => ({ rateLimits: read.each(entry, rate) }),
    limits: (entry) => ({ limits: Object.fromEntries(read.each(entry, limit)) }),
  };
  const config: Config = {};
  for (const [name, parse] of Object.entries<Parse<Partial<ServerSettings>>>(SERVER_SETTINGS)) {
    keys[name] = (entry) => ({ server: { ...config.server, ...read.scalar(withCommas(entry), parse) } });
  }
  for (const entry of read.entries(
    readYamlFile(file, { diagnostics, limits: DEFAULT_LIMITS }),
    CONFIG_FILE,
  )) {
    const name = entry.key.text.toLowerCase();
    if (Object.hasOwn(keys, name)) Object.assign(config, isNull(entry.value) ? {} : keys[name]?.(entry));
    else
      diagnostics.error(
        entry.key,
        `There is no setting "${entry.key.text}".${didYouMean(name, Object.keys(keys))}`,
      );
  }
  if (diagnostics.errorCount > 0) throw new ConfigError(`${CONFIG_FILE} has errors`, diagnostics.list);
  return config;
}

/** A list of words reads as its variable would. */
function withCommas(entry: Entry): Entry {
  const { key, value } = entry;
  if (value.kind !== "list" || !value.items.every((item) => item.kind === "scalar")) return entry;
  return { ...entry, value: { ...key, text: value.items.map(({ text }) => text).join(",") } };
}

function rate(text: string, name: string): Rate {
  const parsed = parseRate(text);
  if (!parsed) throw new UserError(`${name} must be a rate such as 5/s or 60/min, not "${text}"`);
  return parsed;
}

const SIZE_UNITS: Record<string, number> = { kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30 };

function limit(text: string, name: string): number {
  if (!Object.hasOwn(DEFAULT_LIMITS, name as LimitName)) {
    throw new UserError(`There is no limit "${name}".${didYouMean(name, Object.keys(DEFAULT_LIMITS))}`);
  }
  const [, count = text, unit = ""] = (name.endsWith("_bytes") && /^(\d+)\s*([kmg]b)$/i.exec(text)) || [];
  return wholeNumber(count, name) * (SIZE_UNITS[unit.toLowerCase()] ?? 1);
}

type Parse<Parsed> = (text: string, name: string) => Parsed;

class ConfigReader {
  constructor(private readonly diagnostics: Diagnostics) {}

  entries(node: Node | undefined, name: string): readonly Entry[] {
    if (node?.kind === "mapping") return node.entries;
    if (node && !isNull(node))
      this.diagnostics.error(node, `${name} must be a mapping, not ${describeNode(node)}`);
    return [];
  }

  scalar<Parsed>({ key, value }: Entry, parse: Parse<Parsed>): Parsed | undefined {
    if (value.kind !== "scalar")
      return this.diagnostics.error(value, `${key.text} cannot be ${describeNode(value)}`);
    try {
      return parse(value.text, key.text);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return this.diagnostics.error(key, error.message);
    }
  }

  each<Parsed>({ key, value }: Entry, parse: Parse<Parsed>): Map<string, Parsed> {
    const parsed = new Map<string, Parsed>();
    for (const entry of this.entries(value, key.text)) {
      const result = this.scalar(entry, parse);
      if (result !== undefined) parsed.set(entry.key.text, result);
    }
    return parsed;
  }
}
