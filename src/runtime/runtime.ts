import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Callable, describeCallable } from "../model/arg.js";
import { Bundles } from "./node/bundles.js";
import { nodeLauncher } from "./node/launch.js";
import { Pace } from "./pool/call.js";
import { Pool, type Surroundings } from "./pool/pool.js";
import { Custody } from "./process/custody.js";
import type { CallArguments, Failed, LogAddress, TaskInfo } from "./protocol.js";
import { PythonCalls } from "./python/calls.js";
import { type Command, type CommandResult, type CommandWatcher, runCommand } from "./shell.js";
import { type CallResult, INTERRUPTED, type RuntimeOptions, type Watcher } from "./watcher.js";

const IDLE_MS = 30_000;
const NODE_CALL_MS = 0.02;

export interface RuntimeHooks {
  /** Output of a task that has already ended. */
  lateOutput?(log: LogAddress, text: string): void;
  /** How long a runner may have nothing to do. */
  readonly idleMs?: number;
}

/** Runs users' functions and commands in child processes, none of which outlives it. */
export class Runtime {
  readonly #custody = new Custody();
  readonly #bundles: Bundles;
  readonly #node: Pool;
  readonly #python: PythonCalls;
  readonly #paces = new Map<string, Pace>();
  readonly #pacesByTask = new WeakMap<TaskInfo, Pace>();
  readonly #bundled = new WeakMap<TaskInfo, TaskInfo>();
  #isStopped = false;

  constructor(options: RuntimeOptions, { lateOutput = () => {}, idleMs = IDLE_MS }: RuntimeHooks = {}) {
    const surroundings: Surroundings = { custody: this.#custody, idleMs, lateOutput };
    let bundleFolder = options.home && join(options.home, "bundles");
    this.#bundles = new Bundles(() => {
      bundleFolder ??= this.#custody.scratchPath();
      return bundleFolder;
    });
    this.#node = new Pool(surroundings, { launch: nodeLauncher(this.#custody), overheadMs: NODE_CALL_MS });
    this.#python = new PythonCalls(options, surroundings);
  }

  /** Starts what a first call in this language would have to wait for. */
  warmUp(language: Callable["runtime"]): void {
    if (language === "node") this.#node.warmUp();
    else this.#python.warmUp();
  }

  /** Pass the same `task` object for every call that shares it. */
  async call(
    task: TaskInfo,
    args: CallArguments,
    watcher: Watcher,
    reuseProcess = false,
  ): Promise<CallResult> {
    const pace = this.#pacesByTask.get(task) ?? this.#paceOf(task);
    const result = await (task.callable.runtime === "node"
      ? this.#callNode(task, args, pace, watcher)
      : this.#python.call({ task, args, pace, watcher, reuseProcess }));
    watcher.brake.onPull = undefined;
    if (result.kind !== "failed") return result;
    return this.#isStopped ? INTERRUPTED : withSuggestion(result);
  }

  async command(command: Command, watcher: CommandWatcher): Promise<CommandResult> {
    const result = this.#isStopped ? INTERRUPTED : await runCommand(command, watcher, this.#custody);
    return this.#isStopped ? INTERRUPTED : result;
  }

  /** Kills everything at once, and resolves when no process is left. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    // First, while every process still has its parent and so can be traced to us.
    const killing = this.#custody.killAll();
    await Promise.all([killing, this.#node.stop(), this.#python.stop(), this.#bundles.close()]);
    await this.#custody.close();
  }

  async #callNode(task: TaskInfo, args: CallArguments, pace: Pace, watcher: Watcher): Promise<CallResult> {
    const file = "file" in task.callable ? task.callable.file : "";
    let bundle: string | Failed | undefined = task.bundle ?? this.#bundles.current(file);
    if (bundle === undefined) {
      if (this.#isStopped) return INTERRUPTED;
      if (!existsSync(file)) return missingFile(file);
      this.#node.warmUp();
      bundle = await this.#bundles.refresh(file);
      if (typeof bundle !== "string") return bundle;
    }
    const bundled = this.#withBundle(task, bundle);
    return new Promise((settle) =>
      this.#node.submit({ task: bundled, job: JSON.stringify(args), pace, watcher, settle }),
    );
  }

  #withBundle(task: TaskInfo, bundle: string): TaskInfo {
    let bundled = this.#bundled.get(task);
    if (bundled?.bundle !== bundle) {
      bundled = { ...task, bundle };
      this.#bundled.set(task, bundled);
    }
    return bundled;
  }

  /** What one task has shown of a function holds for every other that calls it. */
  #paceOf(task: TaskInfo): Pace {
    const key = `${task.use} ${describeCallable(task.callable)}`;
    const pace = this.#paces.get(key) ?? new Pace();
    this.#paces.set(key, pace);
    this.#pacesByTask.set(task, pace);
    return pace;
  }
}

function missingFile(file: string): Failed {
  const among = existsSync(dirname(file)) ? readdirSync(dirname(file)) : [];
  return { kind: "failed", error: `There is no file ${file}.`, missing: { name: basename(file), among } };
}

async function withSuggestion({ missing, ...failure }: Failed): Promise<Failed> {
  if (missing === undefined) return failure;
  const { didYouMean } = await import("../model/suggest.js");
  return { ...failure, error: failure.error + didYouMean(missing.name, missing.among) };
}
