import type { Diagnostic, Position } from "./diagnostic.js";

/** What the leading server has made of the DAG folder. Every path is relative to that folder. */
export interface ConfigStatus {
  readonly errors: number;
  readonly warnings: number;
  /** Errors first. There may be fewer than were counted. */
  readonly diagnostics: readonly ShownDiagnostic[];
  readonly held: readonly (HeldChange & { readonly since: number })[];
  readonly sources: readonly SourceStatus[];
  /** Every fleet whose template compiles, even one that has no DAGs. */
  readonly templates: readonly { readonly id: string; readonly file: string }[];
  /** Files whose change waits, in case their writer has only paused. */
  readonly settling: readonly string[];
}

export interface ShownDiagnostic extends Diagnostic {
  readonly excerpt?: { readonly firstLine: number; readonly lines: readonly string[] };
  /** The DAGs that stay at their last good version because of it. */
  readonly kept: readonly string[];
}

/** A change that would retire most of a fleet. None of it is deployed until someone confirms it. */
export interface HeldChange {
  readonly id: string;
  readonly fleet: string;
  readonly file: string;
  /** The size of the fleet as it is deployed. */
  readonly dags: number;
  readonly retires: readonly string[];
  readonly adds: readonly string[];
  readonly changes: readonly string[];
}

/** A function that gives rows. */
export interface SourceStatus extends Position {
  readonly call: string;
  readonly refreshSeconds?: number;
  readonly fetchedAt?: number;
  readonly nextAt?: number;
  readonly error?: string;
}
