import type { Alert } from "../model/alert.js";
import type { ConfigStatus } from "../model/config-status.js";
import type { WorkerStatus } from "../model/worker-status.js";
import type { Db } from "./tables.js";

/** The single values that the service keeps, by name. */
export interface NoteValues {
  /** The server that schedules, or last did. */
  leader: { readonly engineId: string; readonly dags: string; readonly host: string };
  config: ConfigStatus;
  /** When a leader last saved the rows of each function, by the name of its snapshot. */
  rowsFetchedAt: Readonly<Record<string, number>>;
  /** The ids of held changes that may go through. */
  confirmedChanges: readonly string[];
  /** The last asset event that the scheduler has taken into account. */
  assetCursor: number;
  /** The webhook has heard of every run that failed up to this time. */
  failuresReportedUntil: number;
  /** Late and missed runs that it has yet to hear of. Unlike failures, they cannot be read off the runs. */
  unsentAlerts: readonly Alert[];
  /** Sets this database's keys in a broker apart from another's. */
  brokerNamespace: string;
  /** The workers behind the broker, as the leader last saw them. `seal` shows which key it uses. */
  workers: { readonly engineId: string; readonly seal: string; readonly workers: readonly WorkerStatus[] };
}

export class Notes {
  constructor(private readonly db: Db) {}

  async get<Name extends keyof NoteValues>(name: Name): Promise<NoteValues[Name] | undefined> {
    const row = await this.db.selectFrom("notes").select("value").where("name", "=", name).executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  /** The note as it stands, or else `first`. Of two processes that race, both get the same. */
  async obtain<Name extends keyof NoteValues>(
    name: Name,
    first: NoteValues[Name],
  ): Promise<NoteValues[Name]> {
    await this.db
      .insertInto("notes")
      .values({ name, value: JSON.stringify(first) })
      .onConflict((conflict) => conflict.column("name").doNothing())
      .execute();
    return (await this.get(name)) as NoteValues[Name];
  }

  async set<Name extends keyof NoteValues>(name: Name, note: NoteValues[Name]): Promise<void> {
    const value = JSON.stringify(note);
    await this.db
      .insertInto("notes")
      .values({ name, value })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
      .execute();
  }
}
