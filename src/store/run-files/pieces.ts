export const PIECE_BYTES = 1024 * 1024;

/** The next bytes of a file. */
export interface Piece {
  readonly id: string;
  readonly name: string;
  readonly bytes: Buffer;
  /** The piece is dropped if the file is this large already. */
  readonly mostBytes?: number;
}
