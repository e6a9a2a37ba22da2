import { isFromCode } from "../read/final.js";
import type { Pass } from "../scope.js";
import type { Place } from "../yaml/index.js";

/** Airflow's own rule, so that every DAG can be exported. */
const NAME = /^[\p{L}\p{N}_.-]+$/u;
const LONGEST = 250;

/** Reports a name that cannot be an id, and gives it back either way. */
export function checkName(name: string, kind: "DAG" | "task" | "group", at: Place, pass: Pass): string {
  const shown = JSON.stringify(name.length > 60 ? `${name.slice(0, 57)}...` : name);
  // The TypeScript builders name a group by its full id.
  const refusesDots = kind === "group" && !isFromCode(at);
  if (name.length > LONGEST)
    pass.error(at, `${shown} is too long for the id of a ${kind}: ${LONGEST} characters at most.`);
  else if (!NAME.test(name) || /^\.+$/.test(name) || (refusesDots && name.includes("."))) {
    const allowed = kind === "group" ? "_ and -" : "_, - and .";
    pass.error(at, `${shown} cannot be the id of a ${kind}, which takes only letters, digits, ${allowed}`);
  }
  return name;
}
