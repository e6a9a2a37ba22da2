import type { RunChanges } from "../model/records.js";
import type { Upsert } from "./backend.js";
import { chunks } from "./bulk.js";
import { laneRow, taskRow, tryRow } from "./rows.js";
import type { Db } from "./tables.js";

/** Changes by the serial number of their run. */
export type ChangesByRun = readonly (readonly [run: number, changes: RunChanges])[];

/** The engine's hot path: what many runs changed, in a few statements. */
export async function writeChanges(db: Db, upsert: Upsert, changes: ChangesByRun): Promise<void> {
  const tasks = rowsOf(changes, (each) => each.tasks, taskRow);
  const tries = rowsOf(changes, (each) => each.replacedTries, tryRow);
  const lanes = rowsOf(changes, (each) => each.lanes, laneRow);
  await upsert(db, "tasks", ["run", "task_id", "lane", "map_index"], tasks);
  await upsert(db, "tries", ["run", "task_id", "map_index", "tries"], tries);
  await upsert(db, "lanes", ["run", "group_id", "lane_index"], lanes);
  for (const [run, { droppedTasks }] of changes) {
    for (const dropped of chunks(droppedTasks, 200)) {
      await db
        .deleteFrom("tasks")
        .where(({ or, and }) =>
          or(
            dropped.map(({ taskId, lane, mapIndex }) =>
              and({ run, task_id: taskId, lane, map_index: mapIndex }),
            ),
          ),
        )
        .execute();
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
