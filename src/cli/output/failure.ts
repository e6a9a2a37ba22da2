import { messageOf, UserError } from "../../model/user-error.js";
import { ConfigError } from "../../project/config-file.js";
import { DatabaseFault } from "../../store/postgres/faults.js";
import { printDiagnostics } from "./diagnostics.js";

/** Says why a command could not go on. Only a fault of dagfleet's own comes with a stack. */
export function reportFailure(error: unknown, json: boolean): void {
  if (error instanceof ConfigError) printDiagnostics(error.diagnostics);
  const expected = error instanceof UserError || error instanceof DatabaseFault || isOfTheSystem(error);
  const text = expected || !(error instanceof Error) ? messageOf(error) : `internal error: ${error.stack}`;
  process.stderr.write(`dagfleet: ${text}\n`);
  if (json) process.stdout.write(`${JSON.stringify({ error: messageOf(error) })}\n`);
}

/** Such as a full disk, or a folder that may not be written. */
function isOfTheSystem(error: unknown): boolean {
  const { code, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  return (
    syscall !== undefined || /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|BUSY|NOTADB|CORRUPT)/.test(code ?? "")
  );
}
