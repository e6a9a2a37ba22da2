type Write = (fields: Record<string, unknown>, message: string) => void;

/** The server's own log, with structured fields. */
export interface Log {
  readonly info: Write;
  readonly warn: Write;
  readonly error: Write;
}
