/** What is left of a name without its letter case, padding and word separators. */
export function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_\-\u200b\ufeff]+/g, "");
}

/** Gives the declared name that a header stands for: `Target Table` is `target_table`. Others stay as they are. */
export function nameMatcher(declared: readonly string[]): (header: string) => string {
  const byFolded = new Map(declared.map((name) => [foldName(name), name]));
  const known = new Map(declared.map((name) => [name, name]));
  return (header) => {
    let name = known.get(header);
    if (name === undefined) {
      name = byFolded.get(foldName(header)) ?? header;
      known.set(header, name);
    }
    return name;
  };
}
