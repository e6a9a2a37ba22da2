import { type RawBuilder, sql } from "kysely";
import type { RunDates, RunRecord } from "../model/records.js";
import type { RunState } from "../model/states.js";
import { chunks } from "./bulk.js";
import { pacer } from "./pace.js";
import { runRecord } from "./rows.js";
import type { Db } from "./tables.js";

const DAGS_PER_QUERY = 500;
/** A listing passes over at most this many runs in one query. */
const RUNS_PER_QUERY = 10_000;

/** An empty list picks no run, and an absent one any. */
export interface RunFilter {
  readonly dagIds?: readonly string[];
  readonly states?: readonly RunState[];
  readonly types?: readonly RunRecord["type"][];
  /** Logical dates, both included. */
  readonly from?: number;
  readonly to?: number;
}

/** A run with no conf, which may be large. */
export type ListedRun = Omit<RunRecord, "conf">;
export type RunPlace = Pick<RunRecord, "runAfter" | "serial">;

const LISTED = [
  ...([
    "serial",
    "id",
    "dag_id",
    "version",
    "type",
    "state",
    "error",
    "owner",
    "cause",
    "run_after",
  ] as const),
  ...(["logical_date", "data_interval_start", "data_interval_end"] as const),
  ...(["created_at", "started_at", "ended_at"] as const),
  sql.lit("null").as("conf"),
];

/**
 * Lists of runs for people. A DAG's latest run is the one with the last `runAfter`, so that a backfill of old
 * dates does not speak for it. Long reads go in short steps.
 */
export class History {
  constructor(private readonly db: Db) {}

  /** Newest first, from the run after `after`: those of one DAG by `runAfter`, and others as they were created. */
  async runs(filter: RunFilter, limit: number, after?: RunPlace): Promise<ListedRun[]> {
    if ([filter.dagIds, filter.states, filter.types].some((list) => list?.length === 0)) return [];
    const [only, another] = filter.dagIds ?? [];
    if (only === undefined || another !== undefined) return this.asCreated(filter, limit, after?.serial);
    const rows = await this.matching(filter)
      .select(LISTED)
      .where("dag_id", "=", only)
      .$if(after !== undefined, (query) =>
        query.where(({ eb, refTuple, tuple }) =>
          eb(refTuple("run_after", "serial"), "<", tuple(after?.runAfter ?? 0, after?.serial ?? 0)),
        ),
      )
      .orderBy("run_after", "desc")
      .orderBy("serial", "desc")
      .limit(limit)
      .execute();
    return rows.map(runRecord);
  }

  /** The first letters of the states of each deployed DAG's latest runs, oldest first. */
  async recentStates(dagIds: Iterable<string>, count: number): Promise<Map<string, string>> {
    const states = new Map<string, string>();
    const pace = pacer();
    const letters = sql<string | null>`(
      select string_agg(substr(state, 1, 1), '' order by run_after, serial)
      from (${latestOfDag(sql`state, run_after, serial`, count)}) as recent)`;
    for (const ids of chunks(dagIds, Math.min(DAGS_PER_QUERY, Math.ceil(RUNS_PER_QUERY / 2 / count)))) {
      const rows = await this.db
        .selectFrom("dags")
        .select(["dag_id", letters.as("letters")])
        .where("dag_id", "in", ids)
        .execute();
      for (const row of rows) states.set(row.dag_id, row.letters ?? "");
      await pace();
    }
    return states;
  }

  /** The latest run of each deployed DAG that has one. */
  async latestRuns(dagIds: Iterable<string>): Promise<Map<string, ListedRun>> {
    const latest = new Map<string, ListedRun>();
    const pace = pacer();
    for (const ids of chunks(dagIds, DAGS_PER_QUERY)) {
      const serials = this.db
        .selectFrom("dags")
        .select(sql<number>`(${latestOfDag(sql`serial`, 1)})`.as("serial"))
        .where("dag_id", "in", ids);
      const rows = await this.db.selectFrom("runs").select(LISTED).where("serial", "in", serials).execute();
      for (const row of rows) latest.set(row.dag_id, runRecord(row));
      await pace();
    }
    return latest;
  }

  /** How far the schedule of each DAG has got, if it has begun. */
  async lastScheduled(dagIds: Iterable<string>): Promise<Map<string, RunDates>> {
    const dates = new Map<string, RunDates>();
    for (const ids of chunks(dagIds)) {
      const rows = await this.db
        .selectFrom("dags")
        .select(["dag_id", "last_scheduled"])
        .where("dag_id", "in", ids)
        .execute();
      for (const row of rows) if (row.last_scheduled) dates.set(row.dag_id, JSON.parse(row.last_scheduled));
    }
    return dates;
  }

  /** Oldest first. */
  openRuns(): Promise<Pick<RunRecord, "id" | "dagId" | "serial" | "state">[]> {
    return this.db
      .selectFrom("runs")
      .select(["id", "dag_id as dagId", "serial", "state"])
      .where("ended_at", "is", null)
      .execute()
      .then((rows) => rows.sort((a, b) => a.serial - b.serial));
  }

  async countOpenRuns(): Promise<{ queued: number; running: number }> {
    const rows = await this.db
      .selectFrom("runs")
      .select(({ fn }) => ["state", fn.countAll<number>().as("count")])
      .where("ended_at", "is", null)
      .groupBy("state")
      .execute();
    return { queued: 0, running: 0, ...Object.fromEntries(rows.map(({ state, count }) => [state, count])) };
  }

  async lastSerial(): Promise<number> {
    const { last } = await this.db
      .selectFrom("runs")
      .select(({ fn }) => fn.max<number | null>("serial").as("last"))
      .executeTakeFirstOrThrow();
    return last ?? 0;
  }

  /** Newest first. */
  versions(dagId: string): Promise<{ version: string; createdAt: number }[]> {
    return this.db
      .selectFrom("dag_versions")
      .select(["version", "created_at as createdAt"])
      .where("dag_id", "=", dagId)
      .orderBy("created_at", "desc")
      .orderBy("version")
      .execute();
  }

  /** A selection may name more DAGs than a query can, so those are picked here. */
  private async asCreated(
    filter: RunFilter,
    limit: number,
    before: number | undefined,
  ): Promise<ListedRun[]> {
    const wanted = filter.dagIds && new Set(filter.dagIds);
    const serials: number[] = [];
    const pace = pacer();
    let top = Math.min(before ?? Infinity, (await this.lastSerial()) + 1);
    for (let span = limit; top > 0 && serials.length < limit; span = Math.min(span * 4, RUNS_PER_QUERY)) {
      const rows = await this.matching(filter)
        .select(["serial", "dag_id"])
        .where("serial", "<", top)
        .where("serial", ">=", top - span)
        .orderBy("serial", "desc")
        .execute();
      for (const row of rows) if (wanted?.has(row.dag_id) ?? true) serials.push(row.serial);
      top -= span;
      await pace();
    }
    const runs: ListedRun[] = [];
    for (const chunk of chunks(serials.slice(0, limit))) {
      const query = this.db.selectFrom("runs").select(LISTED).where("serial", "in", chunk);
      for (const row of await query.orderBy("serial", "desc").execute()) runs.push(runRecord(row));
    }
    return runs;
  }

  private matching({ states, types, from, to }: RunFilter) {
    let query = this.db.selectFrom("runs");
    if (states) query = query.where("state", "in", states);
    if (types) query = query.where("type", "in", types);
    if (from !== undefined) query = query.where("logical_date", ">=", from);
    if (to !== undefined) query = query.where("logical_date", "<=", to);
    return query;
  }
}

/** Within a query over `dags`. */
function latestOfDag(columns: RawBuilder<unknown>, count: number): RawBuilder<unknown> {
  return sql`select ${columns} from runs as own where own.dag_id = dags.dag_id
    order by run_after desc, serial desc limit ${sql.lit(count)}`;
}
