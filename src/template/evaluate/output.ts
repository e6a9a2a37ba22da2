import { checkSize, scan } from "../python/budget.js";
import { fromPieces, piecesOf, stringOf, type Text, toText } from "../python/text.js";
import type { Piece, Py } from "../python/types.js";

/** Where statements print to. */
export interface Sink {
  /** `at` is the offset of the statement that printed the value. */
  write(value: Py, at: number): void;
}

export class Output implements Sink {
  readonly #pieces: Piece[] = [];
  /** The author's text since the last outside value. */
  #tail = "";
  #length = 0;

  write(value: Py, at: number): void {
    const text = toText(value);
    this.#length += stringOf(text).length;
    checkSize(this.#length);
    scan(stringOf(text).length);
    if (typeof text === "string") this.#tail += text;
    else {
      this.#flush();
      for (const piece of piecesOf(text)) this.#pieces.push({ ...piece, at });
    }
  }

  #flush(): void {
    if (this.#tail !== "") this.#pieces.push({ text: this.#tail });
    this.#tail = "";
  }

  pieces(): readonly Piece[] {
    this.#flush();
    return this.#pieces;
  }

  text(): Text {
    return this.#pieces.length === 0 ? this.#tail : fromPieces(this.pieces());
  }
}

/** Keeps the first value as it is, for native rendering, until a second one turns all into text. */
export class NativeOutput implements Sink {
  #only: Py = null;
  #count = 0;
  readonly #output = new Output();

  write(value: Py, at: number): void {
    this.#count += 1;
    if (this.#count === 1) this.#only = value;
    if (this.#count === 2) this.#output.write(this.#only, at);
    if (this.#count >= 2) this.#output.write(value, at);
  }

  value(): Py {
    return this.#count <= 1 ? this.#only : this.#output.text();
  }
}
