import type { Imports } from "../protocol.js";
import { areCurrent, type Stamps, stampOf } from "../stamps.js";

/** Libraries to import before forking, in order. */
export interface Preload {
  readonly libraries: readonly string[];
  /** The top-level names among them that are not in the standard library. */
  readonly packages: readonly string[];
}

export const NOTHING: Preload = { libraries: [], packages: [] };

export function joined(first: Preload, second: Preload): Preload {
  return {
    libraries: [...new Set([...first.libraries, ...second.libraries])],
    packages: [...new Set([...first.packages, ...second.packages])],
  };
}

export function without({ libraries, packages }: Preload, unsafe: ReadonlySet<string>): Preload {
  return {
    libraries: libraries.filter((name) => !unsafe.has(name.split(".", 1)[0] ?? name)),
    packages: packages.filter((name) => !unsafe.has(name)),
  };
}

/** A parent serves a task that needs no more than it has, and would import all the same packages itself. */
export function serves(has: Preload, needs: Preload): boolean {
  const loaded = new Set(has.libraries);
  return (
    has.packages.length === needs.packages.length &&
    (loaded.size === 0) === (needs.libraries.length === 0) &&
    needs.libraries.every((name) => loaded.has(name))
  );
}

/**
 * What the functions of one module have been seen to import. It is kept by function as well as by module,
 * so that a heavy import inside one function does not weigh on the others. An edit makes it void.
 */
export class ModuleNeeds {
  /** Until the first task has imported the module, the others wait, so that they need not each do the same. */
  scouting: Promise<void> | undefined;
  isScouted = false;
  /** A fork of a preloaded parent has crashed, and the preloading may be why. */
  isShy = false;
  #onImport = NOTHING;
  readonly #byFunction = new Map<string, Preload>();
  #stamps: Stamps = [];

  get isCurrent(): boolean {
    return areCurrent(this.#stamps);
  }

  /** The same object until more is learnt. */
  of(name: string): Preload {
    return this.isShy ? NOTHING : (this.#byFunction.get(name) ?? this.#onImport);
  }

  /** `name` is the function whose body imported them, and absent for the module's own imports. */
  learn(imports: Imports, name?: string): void {
    const files = imports.files.filter((file) => !this.#stamps.some(([known]) => known === file));
    if (files.length > 0)
      this.#stamps = [...this.#stamps, ...files.map((file) => [file, stampOf(file)] as const)];
    const known = name === undefined ? this.#onImport : this.of(name);
    const all = joined(known, imports);
    if (all.libraries.length === known.libraries.length) return;
    if (name === undefined) this.#onImport = all;
    else this.#byFunction.set(name, all);
  }
}
