import type { Position } from "../model/diagnostic.js";
import type { Value } from "../model/value.js";

/**
 * What a YAML file would hold, as JSON. Strings and mappings are data: only what is `spelt` is read as
 * YAML's is, for `+task`, `$VAR`, templates and `__type__`.
 */
export type Config =
  | null
  | boolean
  | number
  | string
  | readonly Config[]
  | MappingConfig
  | FunctionConfig
  | { readonly kind: "text"; readonly text: string; readonly spelt?: true; readonly at?: Position }
  /** A value that JSON lacks, such as a date. */
  | { readonly kind: "value"; readonly value: Value };

export type ConfigEntry = [key: string, value: Config];

export interface MappingConfig {
  readonly kind: "mapping";
  readonly entries: ConfigEntry[];
  readonly spelt?: true;
  /** The builder call that made it, which is the place of all that is inside. */
  readonly at?: Position;
}

export interface FunctionConfig {
  readonly kind: "function";
  /** Its name within the DAG file, unless a `file` exports it. */
  readonly name: string;
  readonly file?: string;
  /** Only in the process that built the DAG. */
  readonly target?: unknown;
}

export function mapping(entries: ConfigEntry[], at?: Position): MappingConfig {
  return { kind: "mapping", entries, at };
}

export function spelt(text: string): Config {
  return { kind: "text", text, spelt: true };
}
