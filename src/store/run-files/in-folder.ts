import { appendFileSync, closeSync, createReadStream, fstatSync, mkdirSync, openSync } from "node:fs";
import { mkdir, open, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type OpenLog, type RunFiles, runFolderName } from "./run-files.js";

/** Run files in the state folder, beside an SQLite database. */
export class FilesInFolder implements RunFiles {
  constructor(private readonly home: string) {}

  async write(name: string, bytes: Buffer): Promise<void> {
    const file = join(this.home, name);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, bytes, { mode: 0o600, flush: true });
    const parts = name.split("/");
    await Promise.all(parts.map((_, depth) => syncFolder(join(this.home, ...parts.slice(0, depth)))));
  }

  openLog(name: string): OpenLog {
    const file = join(this.home, name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const fd = openSync(file, "a", 0o600);
    return {
      sizeAtOpening: fstatSync(fd).size,
      append: (bytes) => appendFileSync(fd, bytes),
      close: () => void closeSync(fd),
    };
  }

  async size(name: string): Promise<number> {
    try {
      return (await stat(join(this.home, name))).size;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return 0;
      throw error;
    }
  }

  async *read(name: string, start = 0, end = Infinity): AsyncGenerator<Buffer> {
    const upTo = Math.min(end, await this.size(name));
    if (upTo > start) yield* createReadStream(join(this.home, name), { start, end: upTo - 1 });
  }

  async removeRuns(runIds: readonly string[]): Promise<void> {
    // Together, since each wait lasts a whole step of a busy engine, which would make runs faster than they went.
    await Promise.all(
      runIds.map((id) => rm(join(this.home, runFolderName(id)), { recursive: true, force: true })),
    );
  }
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
