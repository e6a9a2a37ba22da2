import { messageOf, UserError } from "../../model/user-error.js";

/** By SQLSTATE. A server that only reads has become a replica, and the address may soon lead to the new primary. */
const OUT_OF_REACH = /^(08|57P|25P03|25006|53300)/;
const PASSING = /^(40|53|55P03|57014|58)/;

/** What the driver threw, without the parts that may hold a password or a user's data. */
export class DatabaseFault extends Error {
  readonly code: string | undefined;
  /** The connection is of no more use. */
  readonly isOutOfReach: boolean;

  constructor(location: string, thrown: unknown, isConnecting = false) {
    const { code, severity } = thrown as { code?: string; severity?: string };
    // A host with several addresses fails with a code and no message.
    super(`${isConnecting ? "cannot connect to " : ""}${location}: ${messageOf(thrown) || code}`);
    this.code = code;
    this.isOutOfReach = isConnecting || severity === undefined || OUT_OF_REACH.test(code ?? "");
  }

  get isPassing(): boolean {
    return this.isOutOfReach || PASSING.test(this.code ?? "");
  }
}

export function isOutOfReach(error: unknown): error is DatabaseFault {
  return error instanceof DatabaseFault && error.isOutOfReach;
}

export class LeaseLost extends UserError {
  constructor() {
    super(
      "this process stood still, or was cut off from the database, for so long that it was given up for dead",
    );
  }
}

export class UnknownCommit extends UserError {
  constructor(location: string) {
    super(`${location} went out of reach during a commit, so the change may or may not have been made`);
  }
}
