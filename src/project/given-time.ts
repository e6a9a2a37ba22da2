import { UserError } from "../model/user-error.js";

/** A time with no offset is read in `zone`. */
export async function givenTime(
  text: string,
  name: string,
  zone: string,
  { endOfDay = false } = {},
): Promise<number> {
  const { DateTime } = await import("luxon");
  const time = DateTime.fromISO(text.trim().replace(" ", "T"), { zone, locale: "en-US" });
  if (!time.isValid || !/^\s*\d{4}-?\d\d-?\d\d/.test(text)) {
    throw new UserError(
      `${name} must be a date or a time, as in 2026-03-15 or 2026-03-15T06:00:00Z, not "${text}"`,
    );
  }
  return (endOfDay && text.trim().length <= "2026-03-15".length ? time.endOf("day") : time).toMillis();
}
