const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** Not by `Intl`, which takes tens of milliseconds to start. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** As in `950`, `1.2K` or `34K`. */
export function formatShortCount(count: number): string {
  if (count < 1000) return String(count);
  const [unit, size] = count < 999_500 ? ["K", 1e3] : ["M", 1e6];
  return `${Number((count / size).toFixed(count < 10 * size ? 1 : 0))}${unit}`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** As in `420 ms`, `4.2s`, `3m 7s` or `2h 5m`. */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  return UNITS.slice(first, first + 2)
    .map(([unit, size], at) => ({
      unit,
      count: Math.floor((at ? seconds % (UNITS[first]?.[1] ?? 1) : seconds) / size),
    }))
    .filter(({ count }) => count > 0)
    .map(({ count, unit }) => `${count}${unit}`)
    .join(" ");
}

/** In UTC, as the API, the logs and `ds` are. */
export function formatTime(time: string | number): string {
  return new Date(time).toISOString().slice(0, 19).replace("T", " ");
}

export function formatAgo(time: string | number, now: number): string {
  const seconds = (now - new Date(time).getTime()) / 1000;
  const [unit, size] = UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? UNITS[3];
  if (Math.abs(seconds) < 5) return "just now";
  const span = `${Math.floor(Math.abs(seconds) / size)}${unit}`;
  return seconds > 0 ? `${span} ago` : `in ${span}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** The API's messages start in lower case, for the command line to prefix. */
export function sentence(message: string): string {
  const text = message.replace(/^[a-z]+(?= )/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  return /[.?!]$/.test(text) ? text : `${text}.`;
}
