import { createRequire } from "node:module";
import { FailTask } from "dagfleet";

interface Packages {
  "better-sqlite3": typeof import("better-sqlite3");
  "node-html-parser": typeof import("node-html-parser");
  papaparse: typeof import("papaparse");
  pg: typeof import("pg");
}

const requireHere = createRequire(import.meta.url);

/** Loads a package when a task needs it, so that `dagfleet check` works before `npm install`. */
export function load<Name extends keyof Packages>(name: Name): Packages[Name] {
  try {
    requireHere.resolve(name);
  } catch {
    throw new FailTask(`${name} is not installed. Run "npm install" in the project's folder.`);
  }
  return requireHere(name);
}
