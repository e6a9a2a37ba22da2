const KEYS_PER_STATEMENT = 5000;

/** By default, as many as one `in (…)` may hold. */
export function* chunks<Item>(items: Iterable<Item>, size = KEYS_PER_STATEMENT): Generator<Item[]> {
  let chunk: Item[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}
