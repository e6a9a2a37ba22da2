import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Failed } from "../protocol.js";
import { areCurrent, type Stamps, stampOf } from "../stamps.js";

/** Once it has been idle this long, esbuild's process goes. */
const BUNDLER_IDLE_MS = 1000;

interface Built {
  readonly file: string;
  readonly stamps: Stamps;
}

/** The bundle of each task file as that file is now. They are kept on disk, so most commands never load esbuild. */
export class Bundles {
  readonly #folder: () => string;
  readonly #built = new Map<string, Built>();
  readonly #building = new Map<string, Promise<string | Failed>>();
  #stopBundler: (() => Promise<void>) | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(folder: () => string) {
    this.#folder = folder;
  }

  /** The path of the bundle, if nothing has changed since it was last asked for. */
  current(entry: string): string | undefined {
    const built = this.#built.get(entry);
    return built && areCurrent(built.stamps) ? built.file : undefined;
  }

  refresh(entry: string): Promise<string | Failed> {
    let building = this.#building.get(entry);
    if (building === undefined) {
      clearTimeout(this.#idleTimer);
      building = this.#loadOrBuild(entry).finally(() => {
        this.#building.delete(entry);
        if (this.#building.size > 0 || !this.#stopBundler) return;
        this.#idleTimer = setTimeout(() => this.#stopBundler?.(), BUNDLER_IDLE_MS);
      });
      this.#building.set(entry, building);
    }
    return building;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#building.values());
    clearTimeout(this.#idleTimer);
    await this.#stopBundler?.();
  }

  async #loadOrBuild(entry: string): Promise<string | Failed> {
    const { createHash } = await import("node:crypto");
    const hash = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 24);
    mkdirSync(this.#folder(), { recursive: true, mode: 0o700 });
    const folder = realpathSync(this.#folder());
    const name = hash(`${entry} ${import.meta.url} ${process.version}`);
    const record = join(folder, `${name}.json`);
    let built = readRecord(record);
    if (!built || !areCurrent(built.stamps) || !existsSync(built.file)) {
      const { bundle, stopBundler } = await import("./bundle.js");
      this.#stopBundler = stopBundler;
      const made = await bundle(entry, folder);
      if (made.kind === "failed") return made;
      // Named by content, so a warm runner loads it again only if something really changed.
      const file = join(folder, `${name}-${hash(made.code)}${made.extension}`);
      // The last one stays, for a call that has been given it but has not yet started.
      removeAllBut(folder, `${name}-`, [file, built?.file]);
      replaceFile(file, made.code);
      built = { file, stamps: made.stamps };
      replaceFile(record, JSON.stringify(built));
    }
    this.#built.set(entry, { ...built, stamps: [...built.stamps, [built.file, stampOf(built.file)]] });
    return built.file;
  }
}

function readRecord(path: string): Built | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

function removeAllBut(folder: string, prefix: string, kept: readonly (string | undefined)[]): void {
  for (const name of readdirSync(folder)) {
    const isBundle = name.startsWith(prefix) && name.endsWith("js");
    if (isBundle && !kept.includes(join(folder, name))) rmSync(join(folder, name), { force: true });
  }
}

/** Other commands may be reading it. */
function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, path);
}
