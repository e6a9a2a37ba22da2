import type { RunChanges } from "../model/records.js";
import { BulkUpsert } from "./bulk.js";
import { laneRow, taskRow, tryRow } from "./rows.js";
import type { Db } from "./tables.js";

/** Changes by the serial number of their run. */
export type ChangesByRun = readonly (readonly [run: number, changes: RunChanges])[];

/** The engine's hot path: what many runs changed, in a few statements. */
export class ChangeWriter {
  private readonly tasks = new BulkUpsert("tasks", ["run", "task_id", "lane", "map_index"]);
  private readonly tries = new BulkUpsert("tries", ["run", "task_id", "map_index", "tries"]);
  private readonly lanes = new BulkUpsert("lanes", ["run", "group_id", "lane_index"]);

  async write(db: Db, changes: ChangesByRun): Promise<void> {
    await this.tasks.write(
      db,
      rowsOf(changes, (each) => each.tasks, taskRow),
    );
    await this.tries.write(
      db,
      rowsOf(changes, (each) => each.replacedTries, tryRow),
    );
    await this.lanes.write(
      db,
      rowsOf(changes, (each) => each.lanes, laneRow),
    );
    for (const [run, { droppedTasks }] of changes) {
      for (const { taskId, lane, mapIndex } of droppedTasks) {
        await db
          .deleteFrom("tasks")
          .where("run", "=", run)
          .where("task_id", "=", taskId)
          .where("lane", "=", lane)
          .where("map_index", "=", mapIndex)
          .execute();
      }
    }
  }
}

function* rowsOf<Item, Row>(
  changes: ChangesByRun,
  records: (changes: RunChanges) => Iterable<Item>,
  toRow: (run: number, record: Item) => Row,
): Generator<Row> {
  for (const [run, each] of changes) for (const record of records(each)) yield toRow(run, record);
}
