import { randomBytes } from "node:crypto";
import type { RunInfo } from "../model/attempt.js";
import type { Dag } from "../model/dag.js";
import type { RunRecord } from "../model/records.js";
import { chunks } from "../store/bulk.js";
import type { Store } from "../store/store.js";

/** Dates that are left out are the logical date, which itself defaults to now. */
export interface RunRequest
  extends Partial<
    Pick<RunInfo, "type" | "conf" | "logicalDate" | "dataIntervalStart" | "dataIntervalEnd" | "runAfter">
  > {
  readonly dag: Dag;
  readonly version: string;
  readonly versionIsStored?: boolean;
  /** No run is made if a run of such a type, newer than that serial, has the logical date by then. */
  readonly unlessTaken?: { readonly afterSerial: number; readonly by: readonly RunInfo["type"][] };
  readonly id?: string;
  readonly cause?: string;
}

/** Within a transaction. A run with no owner waits for a server. */
export async function storeRuns(
  { runs }: Store,
  requests: readonly RunRequest[],
  owner: string | null,
  now: number,
): Promise<RunRecord[]> {
  const unstored = requests.filter(({ versionIsStored }) => !versionIsStored);
  await runs.saveVersions(new Map(unstored.map((request) => [request.version, request])).values(), now);
  const taken = await takenDates(runs, requests);
  return runs.create(
    requests.filter((request) => !taken.has(request)).map((request) => newRunRecord(request, owner, now)),
  );
}

async function takenDates(runs: Store["runs"], requests: readonly RunRequest[]): Promise<Set<RunRequest>> {
  const taken = new Set<RunRequest>();
  for (const chunk of chunks(
    requests.filter(({ unlessTaken }) => unlessTaken),
    200,
  )) {
    const rivals = await runs.onDates(
      chunk.map(({ dag }) => dag.id),
      chunk.map(({ logicalDate }) => logicalDate as number),
    );
    for (const request of chunk) {
      const { dag, logicalDate, unlessTaken: { afterSerial = 0, by = [] } = {} } = request;
      const onItsDate = rivals.filter((run) => run.dagId === dag.id && run.logicalDate === logicalDate);
      if (onItsDate.some(({ serial, type }) => serial > afterSerial && by.includes(type))) taken.add(request);
    }
  }
  return taken;
}

function newRunRecord(request: RunRequest, owner: string | null, now: number): Omit<RunRecord, "serial"> {
  const { logicalDate = now } = request;
  return {
    id: request.id ?? newRunId(now),
    dagId: request.dag.id,
    version: request.version,
    type: request.type ?? "manual",
    state: "queued",
    logicalDate,
    dataIntervalStart: request.dataIntervalStart ?? logicalDate,
    dataIntervalEnd: request.dataIntervalEnd ?? logicalDate,
    runAfter: request.runAfter ?? now,
    conf: request.conf ?? {},
    createdAt: now,
    startedAt: null,
    endedAt: null,
    error: null,
    owner,
    cause: request.cause ?? null,
  };
}

/** As in `20260315-093000-5f2c81d04b7e`: sorts by time, and holds nothing that a user wrote. */
export function newRunId(now: number, tail = randomBytes(6).toString("hex")): string {
  const time = new Date(now).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${tail}`;
}
