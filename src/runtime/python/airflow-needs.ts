import type { Imports } from "../protocol.js";
import { joined, ModuleNeeds, NOTHING, type Preload } from "./needs.js";

/** The module whose functions run operators that are not ours. */
export const AIRFLOW_ENTRY = "dagfleet._airflow.entry";

const AIRFLOW: Preload = { libraries: ["<site>", "dagfleet._airflow.preload"], packages: ["airflow"] };
/** A new parent costs about as much as this many imports of a provider. */
const IMPORTS_BEFORE_RESTART = 12;

/** All of Airflow's operators share one parent, which takes seconds to start and so is seldom replaced. */
export class AirflowNeeds extends ModuleNeeds {
  override isScouted = true;
  #preloaded = AIRFLOW;
  #wanted = AIRFLOW;
  #repeats = 0;

  override of(name: string): Preload {
    return this.isShy || name === "lacking" ? NOTHING : this.#preloaded;
  }

  override learn(imports: Imports, name?: string): void {
    if (name !== "execute" || imports.packages.length === 0) return;
    const known = this.#wanted.libraries.length;
    this.#wanted = joined(this.#wanted, imports);
    if (this.#wanted.libraries.length > known || ++this.#repeats < IMPORTS_BEFORE_RESTART) return;
    if (known > this.#preloaded.libraries.length) this.#preloaded = this.#wanted;
    this.#repeats = 0;
  }
}
