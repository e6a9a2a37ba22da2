/** The shapes that a key's value can have. The schema and the reference give each its meaning. */
export type KeyType =
  | "text"
  | "texts"
  | "boolean"
  | "integer"
  | "duration"
  | "date"
  | "function"
  | "callbacks"
  | "assets"
  | "schedule"
  | "mapping"
  | "list"
  | "any"
  | "tasks"
  | "groups"
  | "default_args"
  | "fleet"
  | "lanes";

export interface Key {
  readonly type: KeyType;
  /** One line, in Markdown. */
  readonly about: string;
  readonly default?: string | number | boolean;
  readonly choices?: readonly string[];
  /** dag-factory does not have it, so a DAG that uses it is never loaded there. */
  readonly ours?: true;
  /** Accepted but not acted on: with a warning, or silently when it only changes how Airflow looks. */
  readonly unused?: "warn" | "cosmetic";
}

export type KeyTable = Readonly<Record<string, Key>>;

export function unusedKeys(unused: NonNullable<Key["unused"]>, ...names: string[]): KeyTable {
  return Object.fromEntries(
    names.map((name) => [name, { type: "any", about: "Has no effect here.", unused }]),
  );
}

/** `on_success_callback` with its `_name` and `_file`, for each event. */
export function callbackKeys(when: Readonly<Record<string, string>>): KeyTable {
  return Object.fromEntries(
    Object.entries(when).flatMap(([event, moment]): [string, Key][] => [
      [`on_${event}_callback`, { type: "callbacks", about: `Called ${moment}.` }],
      [
        `on_${event}_callback_name`,
        { type: "text", about: "The same, as a function's name in a Python file." },
      ],
      [`on_${event}_callback_file`, { type: "text", about: "That file." }],
    ]),
  );
}
