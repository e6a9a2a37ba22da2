import { dirname } from "node:path";
import type { Callable } from "../../model/arg.js";
import type { Pace } from "../pool/call.js";
import type { Surroundings } from "../pool/pool.js";
import type { CallArguments, Imports, TaskInfo } from "../protocol.js";
import { type CallResult, INTERRUPTED, type RuntimeOptions, type Watcher } from "../watcher.js";
import { AIRFLOW_ENTRY, AirflowNeeds } from "./airflow-needs.js";
import { Family } from "./family.js";
import { ModuleNeeds, NOTHING, type Preload, serves, without } from "./needs.js";

/** How long tasks wait to learn from the first what their module imports. */
const SCOUT_MS = 1500;

export interface PythonCall {
  readonly task: TaskInfo;
  readonly args: CallArguments;
  readonly pace: Pace;
  readonly watcher: Watcher;
  readonly reuseProcess?: boolean;
}

/** Sends each Python call to a parent that has already imported the libraries it needs, and no others. */
export class PythonCalls {
  readonly #options: RuntimeOptions;
  readonly #surroundings: Surroundings;
  readonly #families = new Set<Family>();
  readonly #chosen = new WeakMap<Preload, Family>();
  readonly #modules = new Map<string, ModuleNeeds>();
  readonly #unsafe = new Set<string>();
  #isStopped = false;

  constructor(options: RuntimeOptions, surroundings: Surroundings) {
    this.#options = options;
    this.#surroundings = surroundings;
  }

  warmUp(): void {
    if (!this.#isStopped) this.#familyFor(NOTHING);
  }

  async call(call: PythonCall): Promise<CallResult> {
    const { brake } = call.watcher;
    const [module, name] = partsOf(call.task.callable);
    while (!brake.isPulled && !this.#isStopped) {
      const needs = call.reuseProcess ? undefined : this.#needsOf(module);
      if (needs?.scouting) {
        await brake.race(needs.scouting);
        continue;
      }
      const family = this.#familyFor(needs?.of(name) ?? NOTHING);
      if (family.readiness?.kind === "ready") {
        return needs ? this.#inFork(call, family, needs, name) : this.#inWarmProcess(call, family);
      }
      const readiness = await brake.race(family.started);
      if (readiness?.kind === "unsafe") this.#unsafe.add(readiness.name);
      if (readiness?.kind !== "broken" || this.#isStopped) continue;
      if (needs === undefined || family.preload.libraries.length === 0) {
        return { kind: "failed", error: readiness.error };
      }
      needs.isShy = true;
    }
    return INTERRUPTED;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#families].map((family) => family.stop()));
  }

  #inWarmProcess({ task, args, pace, watcher }: PythonCall, family: Family): Promise<CallResult> {
    // Two folders may each have a `utils.py`, and one process can hold only one.
    const pool = family.pool("file" in task.callable ? dirname(task.callable.file) : "");
    return new Promise((settle) => pool.submit({ task, job: JSON.stringify(args), pace, watcher, settle }));
  }

  async #inFork(call: PythonCall, family: Family, needs: ModuleNeeds, name: string): Promise<CallResult> {
    const { task, args, pace, watcher } = call;
    const scouted = needs.isScouted ? undefined : scout(needs);
    const job = JSON.stringify(scouted ? { ...args, scout: true } : args);
    const imported = (imports: Imports, isLoaded: boolean) => {
      needs.learn(imports, isLoaded ? undefined : name);
      scouted?.();
    };
    const crashed = () => {
      needs.isShy ||= family.preload.packages.length > 0;
    };
    const result = await new Promise<CallResult>((settle) =>
      family.pool().submit({ task, job, pace, watcher, imported, crashed, settle }),
    );
    scouted?.();
    return result;
  }

  #needsOf(module: string): ModuleNeeds {
    let needs = this.#modules.get(module);
    if (!needs?.isCurrent) {
      needs = module === AIRFLOW_ENTRY ? new AirflowNeeds() : new ModuleNeeds();
      this.#modules.set(module, needs);
    }
    return needs;
  }

  #familyFor(needs: Preload): Family {
    const isFit = (family: Family) => family.isUsable && (family.readiness?.kind ?? "ready") === "ready";
    const known = this.#chosen.get(needs);
    if (known && isFit(known)) return known;
    const preload = without(needs, this.#unsafe);
    let family = [...this.#families].find((other) => isFit(other) && serves(other.preload, preload));
    if (family === undefined) {
      const started = new Family(preload, this.#options, this.#surroundings);
      this.#families.add(started);
      void started.ended.then(() => this.#families.delete(started));
      family = started;
    }
    this.#chosen.set(needs, family);
    return family;
  }
}

/** Holds back the module's other calls, and gives the function that lets them go. */
function scout(needs: ModuleNeeds): () => void {
  let release = () => {};
  needs.isScouted = true;
  needs.scouting = new Promise((resolve) => {
    release = resolve;
  });
  const scouted = () => {
    clearTimeout(timer);
    needs.scouting = undefined;
    release();
  };
  const timer = setTimeout(scouted, SCOUT_MS);
  return scouted;
}

function partsOf(callable: Callable): [module: string, name: string] {
  if ("file" in callable) return [callable.file, callable.name];
  const dot = callable.path.lastIndexOf(".");
  return [callable.path.slice(0, dot), callable.path.slice(dot + 1)];
}
