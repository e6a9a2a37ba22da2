import type { Diagnostic } from "../model/diagnostic.js";
import type { Diagnostics } from "./diagnostics.js";
import { MISFIT } from "./read/resolve.js";
import { type Place, positionOf } from "./yaml/index.js";

/** Looking further back would make a file of many fleets slow. */
const MOST_WARNINGS = 100;

/** Lays each fault in a fleet's DAGs on its row, or on the template if every row has it. */
export class RowFaults {
  /** Faults that show in the template's text, with the rows that bring them out. */
  readonly #shared = new Map<string, { fault: Diagnostic; rows: Diagnostic[] }>();
  readonly #templateWarnings: ReadonlySet<string>;
  #rowCount = 0;

  constructor(
    private readonly template: string,
    private readonly diagnostics: Diagnostics,
  ) {
    this.#templateWarnings = new Set(diagnostics.list.slice(-MOST_WARNINGS).map(identityOf));
  }

  /** The template gave this warning by itself, so every row gives it again. */
  repeatsTemplate(warning: Diagnostic): boolean {
    return this.#templateWarnings.has(identityOf(warning));
  }

  addRow(found: readonly Diagnostic[], at: Place, dagId = this.template): void {
    this.#rowCount++;
    for (const diagnostic of found) this.#take(diagnostic, at, dagId);
  }

  /** Call it after the last row. */
  report(): void {
    const { diagnostics } = this;
    for (const { fault, rows } of this.#shared.values()) {
      if (rows.length === this.#rowCount && rows.length > 1)
        diagnostics.add({ ...fault, dagId: this.template });
      else for (const ofRow of rows) diagnostics.add(ofRow);
    }
  }

  #take(diagnostic: Diagnostic, at: Place, dagId: string): void {
    const row = positionOf(at);
    const isAtRow =
      diagnostic.file === row.file && diagnostic.line === row.line && diagnostic.column === row.column;
    const [reader] = diagnostic.related ?? [];
    if (isAtRow && reader && diagnostic.message.startsWith(MISFIT)) {
      this.#share(
        { severity: "error", ...positionOf(reader), message: diagnostic.message.slice(MISFIT.length) },
        { ...diagnostic, dagId },
      );
      return;
    }
    if (isAtRow || diagnostic.severity === "warning") {
      this.diagnostics.add({ ...diagnostic, dagId: isAtRow ? dagId : this.template });
      return;
    }
    const related = [{ ...positionOf(diagnostic), message: "The template is at fault here for this row." }];
    this.#share(diagnostic, { ...diagnostic, ...row, dagId, related });
  }

  #share(fault: Diagnostic, ofRow: Diagnostic): void {
    const identity = identityOf(fault);
    const shared = this.#shared.get(identity) ?? { fault, rows: [] };
    this.#shared.set(identity, shared);
    shared.rows.push(ofRow);
  }
}

function identityOf(diagnostic: Diagnostic): string {
  return JSON.stringify([positionOf(diagnostic), diagnostic.message]);
}
