import { createRequire } from "node:module";

interface Libraries {
  "adm-zip": typeof import("adm-zip");
  "jsonc-parser": typeof import("jsonc-parser");
  papaparse: typeof import("papaparse");
  saxes: typeof import("saxes");
}

const require = createRequire(import.meta.url);
const loaded: Partial<Libraries> = {};

/** A format's library, loaded when a file first needs it. */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  loaded[name] ??= require(name);
  return loaded[name] as Libraries[Name];
}
