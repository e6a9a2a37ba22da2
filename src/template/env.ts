import type { Env } from "./inputs.js";
import { reserve } from "./python/budget.js";

const VARIABLE = /\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}/g;

export function mentionsVariable(text: string): boolean {
  return text.search(VARIABLE) >= 0;
}

/** Fills in `$NAME` and `${NAME}`. A name that is not set stays as it is written. */
export function fillVariables(text: string, env: Env, filled?: (name: string, text: string) => void): string {
  if (!text.includes("$")) return text;
  return text.replace(VARIABLE, (written, bare: string | undefined, braced: string) => {
    const name = bare ?? braced;
    const value = (Object.hasOwn(env, name) ? env[name] : undefined) ?? written;
    if (value !== written) filled?.(name, value);
    reserve(Math.max(16, value.length));
    return value;
  });
}
