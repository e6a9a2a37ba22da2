import type { Position } from "../model/diagnostic.js";
import type { DagDefinition } from "./definition.js";

/** Whoever evaluates a DAG file in order to compile it. A task's runner has none, and pays for no stack traces. */
export interface Observer {
  /** Where the user's code called the builder that is now running. */
  callSite(): Position | undefined;
  defined(definition: DagDefinition): void;
}

export let observer: Observer | undefined;

export function observeBuilders(next: Observer): void {
  observer = next;
}
