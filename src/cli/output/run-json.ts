import type { TaskVertex } from "../../core/graph.js";
import { readOutput } from "../../execute/stored-outputs.js";
import { RETURN_VALUE } from "../../model/attempt.js";
import { printJson } from "../../model/json.js";
import { NO_INDEX, type RunRecord, type TaskRecord } from "../../model/records.js";
import { isoTime } from "../../model/time.js";
import type { RunReport } from "../../project/run-report.js";
import type { RunFiles } from "../../store/run-files/run-files.js";
import { print } from "./text.js";

export function runFields(run: Omit<RunRecord, "conf">): object {
  return {
    run_id: run.id,
    dag_id: run.dagId,
    type: run.type,
    state: run.state,
    logical_date: isoTime(run.logicalDate),
    started_at: isoTime(run.startedAt),
    ended_at: isoTime(run.endedAt),
    error: run.error ?? undefined,
  };
}

/** Written a page at a time: a run may have millions of tasks. */
export async function printRunJson(report: RunReport, files: RunFiles): Promise<void> {
  const { run, dag, graph } = report;
  const head = JSON.stringify({
    ...runFields(run),
    lanes: dag.laneGroups.length > 0 ? Object.fromEntries((await report.counts()).lanes) : undefined,
  });
  await print(`${head.slice(0, -1)},"tasks":[`);
  let separator = "";
  for (const { id } of dag.tasks) {
    for await (const page of report.instances(graph.vertices.get(id) as TaskVertex)) {
      let text = "";
      for (const task of page) {
        text += separator + (await taskJson(task, files));
        separator = ",";
        if (text.length < 1 << 20) continue;
        await print(text);
        text = "";
      }
      await print(text);
    }
  }
  await print("]}");
}

async function taskJson(task: TaskRecord, files: RunFiles): Promise<string> {
  const fields = JSON.stringify({
    task_id: task.taskId,
    map_index: Math.max(NO_INDEX, task.mapIndex),
    key: task.key ?? undefined,
    state: task.state,
    tries: task.tries,
    error: task.error ?? undefined,
  });
  const output = task.outputs?.[RETURN_VALUE];
  if (output === undefined) return fields;
  return `${fields.slice(0, -1)},"return_value":${printJson(await readOutput(files, output))}}`;
}
