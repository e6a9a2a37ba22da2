import { text } from "node:stream/consumers";
import type { Vertex } from "../../core/graph.js";
import { lanesUnderKeys } from "../../engine/stored-lanes.js";
import { logName } from "../../execute/paths.js";
import { instanceName, type TaskRecord } from "../../model/records.js";
import { UserError } from "../../model/user-error.js";
import { namedRun, withHistory } from "../../project/open-store.js";
import { RunReport } from "../../project/run-report.js";
import type { RunFiles } from "../../store/run-files/run-files.js";
import type { Store } from "../../store/store.js";
import { countArgument } from "../arguments.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { print, printable } from "../output/text.js";

type LogsInvocation = Invocation<{ readonly key?: string; readonly index?: string; readonly try?: string }>;

interface TryLog {
  readonly record: TaskRecord;
  readonly tryNumber: number;
  readonly file: string;
}

export default function logs(invocation: LogsInvocation): Promise<ExitStatus> {
  return withHistory(invocation.settings, async (store) => {
    const tries = await chosenTries(store, invocation);
    if (invocation.options.json) await printAsJson(store.files, tries);
    else await printAsText(store.files, tries);
    return EXIT.fine;
  });
}

async function chosenTries(store: Store, { args, options }: LogsInvocation): Promise<TryLog[]> {
  const [runName, taskName] = args;
  const { run, dag, graph } = await RunReport.of(store, await namedRun(store, runName));
  const mapIndex = options.index === undefined ? undefined : countArgument(options.index, "--index");
  const wantedTry = options.try === undefined ? undefined : countArgument(options.try, "--try");
  const { key } = options;
  const keyed = await lanesUnderKeys(store.resets, run.serial, graph, key === undefined ? [] : [key]);
  const tries: TryLog[] = [];
  for (const task of taskName === undefined ? dag.tasks : graph.tasksNamed(taskName)) {
    const place = { runId: run.id, task: dag.tasks.indexOf(task) };
    const lanes = keyed.get((graph.vertices.get(task.id) as Vertex).scope);
    const records = lanes?.size
      ? await store.tasks.inLanes(run.serial, [task.id], lanes)
      : await store.tasks.matching(run.serial, task.id, { mapIndex, key });
    for (const record of records) {
      if (mapIndex !== undefined && record.mapIndex !== mapIndex) continue;
      const tryNumber = wantedTry ?? record.tries;
      if (tryNumber < 1 || tryNumber > record.tries) continue;
      tries.push({
        record,
        tryNumber,
        file: logName({ ...place, mapIndex: record.mapIndex, tryNumber }),
      });
    }
  }
  if (tries.length === 0) throw new UserError(`no such try has started in run ${run.id}`);
  return tries;
}

async function printAsText(files: RunFiles, tries: readonly TryLog[]): Promise<void> {
  let isEmpty = true;
  for (const { record, tryNumber, file } of tries) {
    if ((await files.size(file)) === 0) continue;
    isEmpty = false;
    if (tries.length > 1) await print(`==> ${printable(instanceName(record))}, try ${tryNumber} <==\n`);
    for await (const chunk of files.read(file)) await print(chunk);
  }
  if (isEmpty) process.stderr.write("The log is empty.\n");
}

async function printAsJson(files: RunFiles, tries: readonly TryLog[]): Promise<void> {
  for (const [index, { record, tryNumber, file }] of tries.entries()) {
    const log = await text(files.read(file));
    const entry = {
      task_id: record.taskId,
      map_index: record.mapIndex,
      key: record.key ?? undefined,
      try: tryNumber,
      log,
    };
    await print(`${index === 0 ? "[" : ","}${JSON.stringify(entry)}`);
  }
  await print("]\n");
}
