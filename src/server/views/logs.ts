import { setTimeout as sleep } from "node:timers/promises";
import { logName } from "../../execute/paths.js";
import type { TaskRecord } from "../../model/records.js";
import { isFinal } from "../../model/states.js";
import type { Service } from "../../service/service.js";
import { ApiError } from "../http/errors.js";
import type { FoundInstance } from "./instances.js";

const LOOK_EVERY_MS = 250;

/** One try's log. Its path is made of a generated id and of numbers. */
export class TryLog {
  private readonly file: string;
  private readonly tryNumber: number;
  /** As last seen. A try writes its log before it reports its end. */
  isComplete: boolean;

  constructor(
    private readonly service: Service,
    private readonly found: FoundInstance,
    wanted: number | undefined,
  ) {
    const { report, vertex, record } = found;
    this.tryNumber = wanted ?? Math.max(1, record.tries);
    if (this.tryNumber > record.tries + 1)
      throw new ApiError("not_found", `there is no try ${this.tryNumber}`);
    const address = {
      runId: report.run.id,
      task: vertex.index,
      mapIndex: record.mapIndex,
      tryNumber: this.tryNumber,
    };
    this.file = logName(address);
    this.isComplete = this.hasEnded(record, report.run.endedAt !== null);
  }

  size(): Promise<number> {
    return this.service.store.files.size(this.file);
  }

  /** The bytes from `start` up to `end`, waiting for more while the try lasts. */
  async *read(start: number, end: number, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    for (let at = start; ; await this.lookAgain(signal)) {
      for await (const bytes of this.service.store.files.read(this.file, at, end)) {
        at += bytes.length;
        yield bytes;
      }
      if (at >= end || this.isComplete) return;
    }
  }

  private async lookAgain(signal: AbortSignal): Promise<void> {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    const { store } = this.service;
    const { report, record } = this.found;
    const runHasEnded = (await store.runs.find(report.run.id))?.endedAt !== null;
    const now = await store.instances.task(report.run.serial, record.taskId, record.mapIndex, record.lane);
    this.isComplete = this.hasEnded(now ?? record, runHasEnded);
  }

  private hasEnded({ tries, state }: TaskRecord, runHasEnded: boolean): boolean {
    if (runHasEnded || tries > this.tryNumber || isFinal(state) || state === "removed") return true;
    return tries === this.tryNumber && state !== "running" && state !== "up_for_reschedule";
  }
}
