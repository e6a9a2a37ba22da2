import { nearest } from "../../model/suggest.js";
import { type OldKeys, OVERRIDING_OLD_KEY, oldKeyHint } from "../dag-factory/old-keys.js";
import type { Diagnostics } from "../diagnostics.js";
import { type Entry, isNull, type Mapping, type Scalar } from "../yaml/index.js";

/** A key under the name that dagfleet uses, which remembers how it was written. */
interface RespeltKey extends Scalar {
  readonly written: string;
}

export function writtenAs(key: Scalar): string {
  return (key as Partial<RespeltKey>).written ?? key.text;
}

/** What other tools call a key that, if it were ignored, would lose an edge or a schedule. */
const OTHER_WORDS: readonly (readonly [RegExp, string])[] = [
  [/^(depends(_on)?|deps|needs|after|requires|upstreams?(_tasks|_task_ids)?)$/i, "dependencies"],
  [/^(cron|crontab)$/i, "schedule"],
];

/** The keys of one level of config, with their old spellings, in any letter case. */
export class Vocabulary {
  readonly #names: ReadonlySet<string>;
  readonly #old: ReadonlyMap<string, string>;

  constructor(names: Iterable<string>, old: OldKeys = {}) {
    this.#names = new Set(names);
    this.#old = new Map(Object.entries(old));
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  /** The key that an unknown one is most likely a slip of. */
  nearMiss(name: string): string | undefined {
    const snakeCase = name.replace(/(?<=[a-z])(?=[A-Z])|[- ]/g, "_");
    const meant = OTHER_WORDS.find(([words]) => words.test(snakeCase))?.[1];
    if (meant !== undefined && this.#names.has(meant)) return meant;
    return nearest(snakeCase, this.#names) ?? nearest(snakeCase, this.#old.keys());
  }

  /** The mapping with every known key under its own name. It is `faulty` when a key is then there twice. */
  respell(mapping: Mapping, diagnostics: Diagnostics): Mapping {
    if (mapping.entries.every(({ key }) => this.#nameOf(key.text) === key.text)) return mapping;
    const errors = diagnostics.errorCount;
    const entries = new Map<string, Entry>();
    for (const { key, value } of mapping.entries) {
      const name = this.#nameOf(key.text);
      const lower = key.text.toLowerCase();
      const isOld = this.#old.has(lower);
      if (isOld) {
        const details = { hint: oldKeyHint(lower, name), differs: true } as const;
        diagnostics.warning(key, `"${lower}" is an old spelling of "${name}", and is honoured.`, details);
      }
      const respelt: RespeltKey = { ...key, text: name, written: isOld ? lower : key.text };
      entries.set(name, chooseOne(entries.get(name), { key: respelt, value }, diagnostics));
    }
    const isFaulty = diagnostics.errorCount > errors;
    return { ...mapping, entries: [...entries.values()], ...(isFaulty && { faulty: true }) };
  }

  #nameOf(text: string): string {
    if (this.#names.has(text)) return text;
    const lower = text.toLowerCase();
    return this.#old.get(lower) ?? (this.#names.has(lower) ? lower : text);
  }
}

function chooseOne(first: Entry | undefined, second: Entry, diagnostics: Diagnostics): Entry {
  if (!first || isNull(first.value) || writtenAs(second.key) === OVERRIDING_OLD_KEY) return second;
  if (isNull(second.value) || writtenAs(first.key) === OVERRIDING_OLD_KEY) return first;
  diagnostics.error(
    second.key,
    `"${writtenAs(second.key)}" and "${writtenAs(first.key)}" are the same key.`,
    {
      hint: "Keep one of them.",
      related: [{ at: first.key, message: "The other is here." }],
    },
  );
  return first;
}
