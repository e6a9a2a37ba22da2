import type { Db } from "./tables.js";

export interface AuditEvent {
  readonly at: number;
  /** A token's name, or `cli:` and a user's. */
  readonly actor: string;
  /** A verb, such as `pause`, `trigger` or `create_token`. */
  readonly action: string;
  /** A DAG's id, a run's, a fleet's or a token's name, or a count such as "12 DAGs". */
  readonly target: string;
  /** Small, plain JSON in snake case. A conf may hold secrets, and stays out. */
  readonly details?: Readonly<Record<string, unknown>>;
}

export interface AuditRecord extends Required<AuditEvent> {
  readonly serial: number;
}

export type AuditFilter = Partial<Pick<AuditEvent, "actor" | "action" | "target">>;

/** Who changed what, and when. */
export class Audit {
  constructor(private readonly db: Db) {}

  async record({ at, actor, action, target, details = {} }: AuditEvent): Promise<void> {
    await this.db
      .insertInto("audit")
      .values({ created_at: at, actor, action, target, details: JSON.stringify(details) })
      .execute();
  }

  /** Newest first, from the one before the serial `before`. */
  async list(filter: AuditFilter, limit: number, before?: number): Promise<AuditRecord[]> {
    let query = this.db.selectFrom("audit").selectAll().orderBy("serial", "desc").limit(limit);
    if (before !== undefined) query = query.where("serial", "<", before);
    for (const column of ["actor", "action", "target"] as const) {
      const wanted = filter[column];
      if (wanted !== undefined) query = query.where(column, "=", wanted);
    }
    return (await query.execute()).map(({ created_at, details, ...row }) => {
      return { ...row, at: created_at, details: JSON.parse(details) };
    });
  }
}
