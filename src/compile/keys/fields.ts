import type { Field, Scope } from "../scope.js";
import type { Mapping } from "../yaml/index.js";
import { type Vocabulary, writtenAs } from "./spelling.js";
import type { KeyTable } from "./table.js";

/** The values of a mapping, by key. */
export type Fields = ReadonlyMap<string, Field>;

export function fieldsOf(mapping: Mapping, scope: Scope): Map<string, Field> {
  const fields = new Map<string, Field>();
  for (const { key, value } of mapping.entries) fields.set(key.text, { name: key.text, key, value, scope });
  return fields;
}

/** Takes note of a known key: whether dag-factory has it, and would read it as it is written. */
export function noteKey({ name, key, scope }: Field, table: KeyTable): void {
  if (table[name]?.ours) scope.pass.isOursAlone = true;
  const written = writtenAs(key);
  if (written !== name && written.toLowerCase() === name) {
    scope.pass.differs(key, `dag-factory knows "${written}" only as "${name}".`);
  }
}

/** A near miss of a real key is an error, and any other unknown key a warning. `owner` is as in "a DAG". */
export function reportUnknownKey(
  { name, key, scope }: Field,
  known: Vocabulary,
  owner: string,
  hint?: string,
): void {
  const meant = known.nearMiss(name);
  if (meant) scope.pass.error(key, `"${name}" is not a key of ${owner}. Did you mean "${meant}"?`);
  else scope.pass.warning(key, `"${name}" is not a key of ${owner}, and is ignored.`, hint);
}
