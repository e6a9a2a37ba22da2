import { UserError } from "../model/user-error.js";

/** A fault in a template, or in the use of a value by one. */
export class TemplateError extends UserError {
  /** Counts UTF-16 units from the start of the source. A fault in an included file points at the `include`. */
  offset = 0;
  #isPlaced = false;

  constructor(message: string, offset?: number) {
    super(message);
    if (offset !== undefined) this.place(offset);
  }

  /** Values know nothing of the source, so the innermost expression that sees the error places it. */
  place(offset: number): void {
    if (!this.#isPlaced) this.offset = offset;
    this.#isPlaced = true;
  }
}

export function fail(message: string, offset?: number): never {
  throw new TemplateError(message, offset);
}
