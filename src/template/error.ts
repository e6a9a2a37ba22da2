import { UserError } from "../model/user-error.js";

/** A fault in a template, or in the use of a value by one. */
export class TemplateError extends UserError {
  /** Counts UTF-16 units from the start of the source. A fault in an included file points at the `include`. */
  offset = 0;
  #isPlaced = false;
  #namesFile = false;

  constructor(message: string, offset?: number) {
    super(message);
    if (offset !== undefined) this.place(offset);
  }

  /** Values know nothing of the source, so the innermost expression that sees the error places it. */
  place(offset: number): void {
    if (!this.#isPlaced) this.offset = offset;
    this.#isPlaced = true;
  }

  /** The error as the template that included the file sees it. The message names the innermost file. */
  inFile(name: string, source: string, includedAt: number): TemplateError {
    const line = source.slice(0, this.offset).split("\n").length;
    if (!this.#namesFile) this.message = `${name}:${line}: ${this.message}`;
    this.#namesFile = true;
    this.offset = includedAt;
    this.#isPlaced = true;
    return this;
  }
}

export function fail(message: string, offset?: number): never {
  throw new TemplateError(message, offset);
}
