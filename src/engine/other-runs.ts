import { createHash } from "node:crypto";
import { graphOf } from "../core/graph.js";
import type { Queries } from "../model/attempt.js";
import type { Dag } from "../model/dag.js";
import type { RunRecord, TaskRecord } from "../model/records.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { Store } from "../store/store.js";
import type { Engine } from "./engine.js";
import { newRunId } from "./new-run.js";
import type { EngineOptions } from "./options.js";

type Ask<Kind extends keyof Queries> = Queries[Kind]["ask"];
type Answer<Kind extends keyof Queries> = Promise<Queries[Kind]["answer"]>;

export interface Asker {
  readonly run: RunRecord;
  readonly record: TaskRecord;
}

/** What a task may do to, and learn of, the runs of other DAGs. */
export class OtherRuns {
  private readonly store: Store;
  /** Two tasks must not both find that a run does not exist yet. */
  private lastTrigger: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly engine: Pick<Engine, "createRuns" | "clear">,
    private readonly options: EngineOptions,
  ) {
    this.store = options.store;
  }

  trigger(ask: Ask<"triggerRun">, asker: Asker): Answer<"triggerRun"> {
    const answer = this.lastTrigger.then(() => this.triggerOnce(ask, asker));
    this.lastTrigger = answer.catch(() => {});
    return answer;
  }

  async states({ dagId, runId, logicalDate = 0, tasks }: Ask<"runStates">): Answer<"runStates"> {
    const { runs } = this.store;
    const run = runId ? await runs.find(runId) : (await runs.between(dagId, logicalDate, logicalDate)).at(-1);
    const dag = run ? await runs.definition(run.version) : (await this.options.dags.find(dagId))?.dag;
    if (!dag) return { states: [], unknown: `there is no DAG "${dagId}"` };
    let ids: string[];
    try {
      ids = tasks.flatMap((name) => graphOf(dag).tasksNamed(name)).map(({ id }) => id);
    } catch (error) {
      return { states: [], unknown: messageOf(error) };
    }
    if (!run) return { states: [] };
    return { states: tasks.length === 0 ? [run.state] : await this.taskStates(run, dag, ids) };
  }

  /** The run's id follows from the try that asks, so a try that is lost or postponed finds its own run again. */
  private async triggerOnce(ask: Ask<"triggerRun">, { run, record }: Asker): Answer<"triggerRun"> {
    const { dagId, conf, name, reset } = ask;
    const { runs } = this.store;
    const { dags, clock } = this.options;
    const cause = JSON.stringify([run.id, record.taskId, record.mapIndex, record.tries - record.losses]);
    const id =
      name === undefined ? newRunId(run.createdAt, digest(cause)) : newRunId(0, digest(`${dagId} ${name}`));
    const sameDate =
      ask.logicalDate === undefined ? [] : await runs.between(dagId, ask.logicalDate, ask.logicalDate);
    const existing = (await runs.find(id)) ?? sameDate.at(-1);
    if (existing?.cause === cause) return { runId: existing.id };
    if (existing && !reset) return { runId: existing.id, existed: true };
    if (existing) {
      await this.engine.clear(existing.id, { downstream: true, carryOn: true });
      await runs.setCause(existing.serial, cause);
      return { runId: existing.id };
    }
    const target = await dags.find(dagId);
    if (!target) throw new UserError(`there is no DAG "${dagId}" to trigger`);
    if (ask.unlessPaused && (await this.store.dags.find(dagId))?.paused)
      throw new UserError(`${dagId} is paused`);
    const request = await dags.requestRun(target, { conf, logicalDate: ask.logicalDate ?? clock.now() });
    await this.engine.createRuns([{ ...request, id, cause }]);
    return { runId: id };
  }

  private async taskStates(run: RunRecord, dag: Dag, ids: readonly string[]): Promise<string[]> {
    const groups = dag.tasks.flatMap(({ id, inLanes }) => (ids.includes(id) ? (inLanes ?? []) : []));
    const counts = (await this.store.tasks.countByState(run.serial, [...ids, ...groups])).filter(
      ({ state }) => state !== "removed",
    );
    const openGroups = counts.filter(({ state }) => state === "running").map(({ id }) => id);
    const states = ids.flatMap((id) => {
      const own = counts.filter((count) => count.id === id).map(({ state }): string => state);
      // Lanes that have not opened have no records yet.
      const hasMore = dag.tasks.some((task) => task.id === id && openGroups.includes(task.inLanes ?? ""));
      return own.length === 0 || hasMore ? [...own, run.endedAt === null ? "pending" : "skipped"] : own;
    });
    return [...new Set(states)];
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
