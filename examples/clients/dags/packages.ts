import { createRequire } from "node:module";
import { FailTask } from "dagfleet";

interface Packages {
  "@aws-sdk/client-s3": typeof import("@aws-sdk/client-s3");
  hyparquet: typeof import("hyparquet");
  "hyparquet-compressors": typeof import("hyparquet-compressors");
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
