import { Pool, type Surroundings } from "../pool/pool.js";
import { areCurrent } from "../stamps.js";
import type { RuntimeOptions } from "../watcher.js";
import type { Preload } from "./needs.js";
import { type Readiness, Zygote } from "./zygote.js";

const FORK_MS = 0.8;
const WARM_MS = 0.03;

/** A zygote and the pools of runners forked from it. It ends when its last runner has gone idle. */
export class Family {
  /** Undefined while the zygote starts. */
  readiness: Readiness | undefined;
  readonly started: Promise<Readiness>;
  readonly ended: Promise<void>;
  readonly #zygote: Zygote;
  readonly #surroundings: Surroundings;
  readonly #pools = new Map<string | undefined, Pool>();

  constructor(
    readonly preload: Preload,
    options: RuntimeOptions,
    surroundings: Surroundings,
  ) {
    this.#surroundings = surroundings;
    this.#zygote = new Zygote(options, preload.libraries, surroundings.custody);
    this.ended = this.#zygote.ended;
    this.started = this.#zygote.readiness.then((readiness) => {
      this.readiness = readiness;
      // A runner is what keeps the time for a family that nobody goes on to use.
      if (readiness.kind === "ready") this.pool().warmUp();
      return readiness;
    });
  }

  /** It is alive, and no package has been installed or removed since it started. */
  get isUsable(): boolean {
    return this.#zygote.isAlive && areCurrent(this.#zygote.stamps);
  }

  /** The pool that forks for each task or, given a folder, that runs the code there in warm processes. */
  pool(warmFolder?: string): Pool {
    let pool = this.#pools.get(warmFolder);
    if (pool === undefined) {
      const isWarm = warmFolder !== undefined;
      pool = new Pool(this.#surroundings, {
        launch: (address) => this.#zygote.fork(address, isWarm),
        overheadMs: isWarm ? WARM_MS : FORK_MS,
        emptied: () => this.#endIfEmpty(),
      });
      this.#pools.set(warmFolder, pool);
    }
    return pool;
  }

  async stop(): Promise<void> {
    const stopping = [...this.#pools.values()].map((pool) => pool.stop());
    // The zygote reaps its forks, and is left to do so where it can.
    if (this.readiness) await Promise.all(stopping);
    this.#zygote.kill();
    await Promise.all([...stopping, this.ended]);
  }

  #endIfEmpty(): void {
    const pools = [...this.#pools.values()];
    if (pools.every((pool) => pool.isEmpty)) this.#zygote.kill();
  }
}
