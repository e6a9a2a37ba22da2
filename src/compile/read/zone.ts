import { createRequire } from "node:module";
import type { Zone } from "luxon";
import { didYouMean } from "../../model/suggest.js";
import type { Field } from "../scope.js";
import { describeNode } from "../yaml/index.js";
import { readScalar } from "./basic.js";

/** Loaded on first use, since most projects never leave UTC. */
function luxon(): typeof import("luxon") {
  return createRequire(import.meta.url)("luxon");
}

const zones = new Map<string, Zone>();

function zoneNamed(name: string): Zone | undefined {
  let zone = zones.get(name);
  // To luxon these are the machine's own zone, on which no DAG may depend.
  if (!zone && !/^(local|system|default)$/i.test(name)) {
    zone = luxon().Info.normalizeZone(name);
    if (!zone.isValid) return undefined;
    zones.set(name, zone);
  }
  return zone;
}

export function readZone(field: Field | undefined): string | undefined {
  const scalar = readScalar(field, "a time zone");
  if (!field || !scalar) return undefined;
  // Luxon knows an offset only as UTC+05:30.
  const name = scalar.text.trim().replace(/^[+-]/, "UTC$&");
  if (/^utc$/i.test(name)) return "UTC";
  if (zoneNamed(name)) return name;
  const suggestion = didYouMean(name, Intl.supportedValuesOf("timeZone"));
  const hint = suggestion ? undefined : "Write a name such as Europe/Oslo.";
  return field.scope.pass.error(scalar, `There is no time zone ${describeNode(scalar)}.${suggestion}`, hint);
}

/** The ISO instant at which the clocks of a zone show `wall`. */
export function instantAt(wall: string, zone: string): string {
  if (zone === "UTC") return `${wall.includes(".") ? wall.padEnd(23, "0").slice(0, 23) : `${wall}.000`}Z`;
  return luxon()
    .DateTime.fromISO(wall, { zone: zoneNamed(zone) })
    .toJSDate()
    .toISOString();
}
