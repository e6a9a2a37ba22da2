import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { chunks } from "../bulk.js";
import type { Db } from "../tables.js";
import { LogShipper } from "./log-shipper.js";
import { PIECE_BYTES, type Piece } from "./pieces.js";
import { type OpenLog, type RunFiles, runIdOf } from "./run-files.js";

const PIECES_PER_READ = 16;

/** Run files as rows of pieces, which every machine that has the database can read. */
export class FilesInDatabase implements RunFiles {
  private readonly shipper: LogShipper;

  /** Logs wait in `spoolFolder` on their way. */
  constructor(
    private readonly db: Db,
    spoolFolder: string,
  ) {
    this.shipper = new LogShipper(spoolFolder, (pieces) => this.append(pieces));
  }

  async write(name: string, bytes: Buffer): Promise<void> {
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      const piece = { id: randomUUID(), name, bytes: bytes.subarray(start, start + PIECE_BYTES) };
      await this.append([piece]);
    }
  }

  openLog(name: string, mostBytes: number): OpenLog {
    return this.shipper.open(name, mostBytes);
  }

  async size(name: string): Promise<number> {
    const last = await this.piecesOf(name)
      .select("end_at")
      .orderBy("end_at", "desc")
      .limit(1)
      .executeTakeFirst();
    return last?.end_at ?? 0;
  }

  async *read(name: string, start = 0, end = Infinity): AsyncGenerator<Buffer> {
    for (let at = start; at < end; ) {
      const pieces = await this.piecesOf(name)
        .select(["end_at", "bytes"])
        .where("end_at", ">", at)
        .where("end_at", "<", Math.min(end, at + PIECES_PER_READ * PIECE_BYTES) + PIECE_BYTES)
        .orderBy("end_at")
        .execute();
      if (pieces.length === 0) return;
      for (const { end_at, bytes } of pieces) {
        const pieceStart = end_at - bytes.length;
        if (at < end) yield bytes.subarray(at - pieceStart, end - pieceStart);
        at = end_at;
      }
    }
  }

  async removeRuns(runIds: readonly string[]): Promise<void> {
    for (const ids of chunks(runIds))
      await this.db.deleteFrom("run_files").where("run_id", "in", ids).execute();
  }

  /**
   * Adds each piece to the end of its file, of which no two may be the same. A piece that is there already is
   * left, so a write whose answer was lost can be repeated.
   */
  async append(pieces: readonly Piece[]): Promise<void> {
    const column = <Cell>(cellOf: (piece: Piece) => Cell): Cell[] => pieces.map(cellOf);
    // One buffer and its cuts, since an array of bytea would travel as hexadecimal text.
    const starts = [1];
    for (const { bytes } of pieces.slice(0, -1)) starts.push((starts.at(-1) as number) + bytes.length);
    await sql`
      insert into run_files (id, run_id, name, end_at, bytes)
      select new.id, new.run_id, new.name, old.size + new.size,
        substring(${Buffer.concat(column(({ bytes }) => bytes))}::bytea from new.start for new.size)
      from unnest(
        ${column(({ id }) => id)}::text[],
        ${column(({ name }) => runIdOf(name))}::text[],
        ${column(({ name }) => name)}::text[],
        ${starts}::integer[],
        ${column(({ bytes }) => bytes.length)}::integer[],
        ${column(({ mostBytes }) => mostBytes ?? Number.MAX_SAFE_INTEGER)}::bigint[]
      ) as new (id, run_id, name, start, size, most)
      cross join lateral (
        select coalesce(max(end_at), 0) as size from run_files where run_id = new.run_id and name = new.name
      ) as old
      where old.size < new.most
      on conflict (id) do nothing
    `.execute(this.db);
  }

  private piecesOf(name: string) {
    return this.db.selectFrom("run_files").where("run_id", "=", runIdOf(name)).where("name", "=", name);
  }
}
