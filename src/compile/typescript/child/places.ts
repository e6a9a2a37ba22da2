import fs from "node:fs";
import { SourceMap } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Position } from "../../../model/diagnostic.js";
import type { Assignment } from "../messages.js";

const { readFileSync, realpathSync } = fs;
/** For a fault in an import, Node gives only the line. */
const LINE_END = 10_000;

/** The bundler follows links. A DAG names a file by the path through which it was found. */
export function pathAsFound(real: string, { file, folder }: Assignment): string {
  try {
    const candidates = [
      join(dirname(file), relative(dirname(realpathSync.native(file)), real)),
      join(folder, relative(realpathSync.native(folder), real)),
    ];
    return [file, ...candidates].find((path) => realOf(path) === real) ?? real;
  } catch {
    return real;
  }
}

function realOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Turns places in the bundle into places in the user's files. */
export class Places {
  readonly url: string;
  readonly #map: SourceMap;
  readonly #files = new Map<string, string>();

  constructor(
    private readonly bundle: string,
    private readonly assignment: Assignment,
  ) {
    const code = readFileSync(bundle, "utf8");
    const payload = Buffer.from(code.slice(code.lastIndexOf(",") + 1), "base64");
    this.url = pathToFileURL(bundle).href;
    this.#map = new SourceMap(JSON.parse(payload.toString()));
  }

  /** Lines and columns count from 1. */
  of(line: number, column: number): Position | undefined {
    const entry = this.#map.findEntry(line - 1, column - 1);
    // Modules that the bundler made up have a namespace before their name.
    if (!("originalSource" in entry) || /^[\w-]+:/.test(entry.originalSource)) return undefined;
    const source = entry.originalSource;
    const file =
      this.#files.get(source) ??
      pathAsFound(resolve(dirname(this.bundle), decodeURIComponent(source)), this.assignment);
    this.#files.set(source, file);
    return { file, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
  }

  /** The user's frames among the innermost `depth` of the stack, innermost first. */
  onStack(depth: number): Position[] {
    const { stackTraceLimit, prepareStackTrace } = Error;
    const holder: { stack?: NodeJS.CallSite[] } = {};
    Object.assign(Error, { stackTraceLimit: depth, prepareStackTrace: (_: Error, sites: unknown) => sites });
    Error.captureStackTrace(holder, this.onStack);
    const { stack = [] } = holder;
    Object.assign(Error, { stackTraceLimit, prepareStackTrace });
    return stack
      .filter((site) => site.getFileName() === this.url)
      .flatMap((site) => this.of(site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1) ?? []);
  }

  /** The innermost of the user's frames in the stack of what was thrown. */
  ofThrown(thrown: unknown): Position | undefined {
    const frames = thrown instanceof Error ? String(thrown.stack).split(this.url).slice(1) : [];
    return frames.flatMap((frame) => {
      const [, line, column = LINE_END] = /^:(\d+)(?::(\d+))?/.exec(frame) ?? [];
      return line === undefined ? [] : (this.of(Number(line), Number(column)) ?? []);
    })[0];
  }
}
