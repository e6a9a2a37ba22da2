export const KEY_VARIABLE = "DAGFLEET_SECRET_KEY";
export const OLD_KEY_VARIABLE = "DAGFLEET_OLD_SECRET_KEY";
/** Stands in for the key, so that a task which calls dagfleet does not make another unawares. */
const WITHHELD_VARIABLE = "DAGFLEET_KEY_WITHHELD";

let taken: string | undefined;
let takenOld: string | undefined;

/** The key that this process was given in its environment. */
export function givenKey(): string | undefined {
  return process.env[KEY_VARIABLE]?.trim() || taken;
}

/** The key before that one, while it is being replaced. */
export function givenOldKey(): string | undefined {
  return process.env[OLD_KEY_VARIABLE]?.trim() || takenOld;
}

/** Takes the keys out of the environment, which tasks inherit, and their libraries may report. */
export function withholdKey(): void {
  taken = givenKey();
  takenOld = givenOldKey();
  delete process.env[KEY_VARIABLE];
  delete process.env[OLD_KEY_VARIABLE];
  if (taken) process.env[WITHHELD_VARIABLE] = "1";
}

export function isKeyWithheld(): boolean {
  return process.env[WITHHELD_VARIABLE] !== undefined;
}
