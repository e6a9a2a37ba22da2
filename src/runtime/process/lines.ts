import type { Readable } from "node:stream";

/** Calls `onLine` for each whole line. `readline` is slower, and also breaks lines at U+2028. */
export function readLines(source: Readable, onLine: (line: string) => void): void {
  let partial = "";
  source.setEncoding("utf8").on("data", (text: string) => {
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      const line = partial + text.slice(start, end);
      partial = "";
      start = end + 1;
      onLine(line);
    }
    partial += text.slice(start);
  });
}
