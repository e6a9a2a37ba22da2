/**
 * Gives `next` back with every part that equals the same part of `earlier` swapped for that one. The DAGs of a
 * fleet differ in little, so this keeps one copy of the rest.
 */
export function shareWith<Data>(earlier: unknown, next: Data): Data {
  if (earlier === next || !isContainer(earlier) || !isContainer(next)) return next;
  if (Array.isArray(next))
    return Array.isArray(earlier) && shareItems(earlier, next) ? (earlier as Data) : next;
  return !Array.isArray(earlier) && shareFields(earlier, next) ? (earlier as Data) : next;
}

function shareItems(earlier: readonly unknown[], next: unknown[]): boolean {
  let isSame = earlier.length === next.length;
  for (let index = 0; index < next.length; index++) {
    const item = shareWith(earlier[index], next[index]);
    if (item !== earlier[index]) isSame = false;
    else next[index] = item;
  }
  return isSame;
}

function shareFields(earlier: Record<string, unknown>, next: Record<string, unknown>): boolean {
  const keys = Object.keys(earlier);
  let [isSame, index] = [true, 0];
  for (const key in next) {
    const [counterpart, own] = [earlier[key], next[key]];
    if (keys[index++] !== key) isSame = false;
    if (own === counterpart) continue;
    if (typeof own === "object" && shareWith(counterpart, own) === counterpart) next[key] = counterpart;
    else isSame = false;
  }
  return isSame && index === keys.length;
}

function isContainer(data: unknown): data is Record<string, unknown> {
  return typeof data === "object" && data !== null;
}
