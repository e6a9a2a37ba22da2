import type { Diagnostic, Position } from "../model/diagnostic.js";
import { type Place, positionOf } from "./yaml/node.js";

export interface Details {
  /** What to do about it. */
  readonly hint?: string;
  readonly differs?: true;
  readonly related?: readonly { readonly at: Place | Position; readonly message: string }[];
}

/** Gathers every fault of one pass. A fault that many DAGs or rows share is listed once. */
export class Diagnostics {
  readonly list: Diagnostic[] = [];
  /** Counts repeats too, so comparing it before and after a step tells whether that step failed. */
  errorCount = 0;
  /** The same, for errors and warnings together. */
  reportCount = 0;
  /** The DAG that what is reported now belongs to. */
  dagId: string | undefined;
  readonly #seen = new Set<string>();

  error(at: Place | Position, message: string, details?: Details): undefined {
    this.#report("error", at, message, details);
  }

  warning(at: Place | Position, message: string, details?: Details): undefined {
    this.#report("warning", at, message, details);
  }

  add(diagnostic: Diagnostic): void {
    this.reportCount++;
    if (diagnostic.severity === "error") this.errorCount++;
    const identity = `${diagnostic.file}:${diagnostic.line}:${diagnostic.column}:${diagnostic.message}`;
    if (this.#seen.has(identity)) return;
    this.#seen.add(identity);
    this.list.push(diagnostic);
  }

  #report(severity: Diagnostic["severity"], at: Place | Position, message: string, details?: Details): void {
    const related = details?.related?.map((other) => ({ ...positionOf(other.at), message: other.message }));
    this.add({
      severity,
      message,
      ...positionOf(at),
      ...(details?.hint && { hint: details.hint }),
      ...(this.dagId !== undefined && { dagId: this.dagId }),
      ...(details?.differs && { differs: true }),
      ...(related && { related }),
    });
  }
}
