const MOST_LISTED = 100;
const LONGEST_TEXT = 500;

/** What was asked for, cut down to a size fit for the audit log. */
export function abridged(asked: object): Record<string, unknown> {
  const entries = Object.entries(asked).slice(0, MOST_LISTED);
  return Object.fromEntries(entries.map(([name, value]) => [name.slice(0, LONGEST_TEXT), shortened(value)]));
}

function shortened(value: unknown): unknown {
  if (typeof value === "string") return value.slice(0, LONGEST_TEXT);
  if (!Array.isArray(value)) return typeof value === "object" && value !== null ? abridged(value) : value;
  const rest = value.length > MOST_LISTED ? [`and ${value.length - MOST_LISTED} more`] : [];
  return [...value.slice(0, MOST_LISTED).map(shortened), ...rest];
}
