/** A fault that the user can mend. It is shown as its message alone, never with a stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
