/**
 * `next`, with every part that equals the same part of `earlier` replaced by that one. The DAGs of a fleet
 * differ in little, so this keeps one copy of the rest.
 */
export function shareWith<Data>(earlier: unknown, next: Data): Data {
  if (earlier === next || !isContainer(earlier) || !isContainer(next)) return next;
  if (Array.isArray(earlier) !== Array.isArray(next)) return next;
  const [earlierKeys, keys] = [Object.keys(earlier), Object.keys(next)];
  let isSame = earlierKeys.length === keys.length;
  let copy: Record<string, unknown> | undefined;
  for (const [index, key] of keys.entries()) {
    const counterpart = Object.hasOwn(earlier, key) ? earlier[key] : undefined;
    const part = shareWith(counterpart, next[key]);
    isSame &&= part === counterpart && key === earlierKeys[index];
    if (part === next[key]) continue;
    copy ??= (Array.isArray(next) ? [...next] : { ...next }) as Record<string, unknown>;
    copy[key] = part;
  }
  return (isSame ? earlier : (copy ?? next)) as Data;
}

function isContainer(data: unknown): data is Record<string, unknown> {
  return typeof data === "object" && data !== null;
}
