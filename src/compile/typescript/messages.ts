/**
 * What the compiler and the child that evaluates a DAG file say to each other, as lines of JSON. The child
 * reports on one pipe. On another it gets, once, the rows for its schemas. On a third its sampler is asked
 * where it is stuck.
 */
import type { Diagnostic, Position } from "../../model/diagnostic.js";
import type { Limits } from "../../model/limits.js";
import type { Value } from "../../model/value.js";
import type { Config, MappingConfig } from "../../sdk/config.js";
import type { Input } from "./inputs.js";

export const PIPES = { reports: 3, rows: 4, sampler: 5 } as const;

export interface Assignment {
  /** As it was found, links unresolved. */
  readonly file: string;
  /** The DAG folder. */
  readonly folder: string;
  /** A folder of the child's own, which does not exist yet. */
  readonly scratch: string;
  readonly limits: Limits;
}

/** One `dag` or `fleet`. */
export type Definition =
  | {
      readonly id: Config;
      readonly config: MappingConfig;
      /** `fields` is absent when the schema may give a row fields that it did not have. */
      readonly schema?: { readonly fields?: readonly string[] };
    }
  /** It is at fault, which has been reported. */
  | { readonly id?: Config; readonly config?: undefined };

/** What a schema makes of a row. With no `row`, it is as it was. */
export type Verdict =
  { readonly row?: Value } | { readonly error: string; readonly badColumns: readonly string[] };

/** For each definition, the rows that its schema must judge. */
export type RowsToJudge = readonly (readonly Value[])[];

export type Report =
  /** The file is bundled, and its own code is about to run. */
  | { readonly type: "started" }
  | { readonly type: "input"; readonly input: Input }
  /** It has read something whose changes cannot be seen, such as the network. */
  | { readonly type: "untracked" }
  /** The last place at which the user's code began to wait. */
  | { readonly type: "waiting"; readonly at: Position }
  | { readonly type: "diagnostic"; readonly diagnostic: Diagnostic }
  | Answer;

export type Answer =
  | { readonly type: "evaluated"; readonly definitions: readonly Definition[] }
  | { readonly type: "judged"; readonly verdicts: readonly (readonly Verdict[])[] }
  /** The whole file is at fault, which has been reported. */
  | { readonly type: "failed" };
