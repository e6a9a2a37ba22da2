import type { AssetCondition } from "../../model/schedule.js";
import type { Pass } from "../scope.js";
import type { Scalar } from "../yaml/index.js";

/** Reads `a & (b | c)`, in which `&` binds tighter, as it does in Python. */
export function parseCondition(scalar: Scalar, pass: Pass): AssetCondition | undefined {
  const tokens = scalar.text.match(/[()&|]|[^\s()&|]+/g) ?? [];
  let next = 0;
  const skip = (token: string): boolean => tokens[next] === token && ++next > 0;

  function series(operator: "|" | "&", depth: number): AssetCondition | undefined {
    const parts: AssetCondition[] = [];
    do {
      const part = operator === "|" ? series("&", depth) : operand(depth);
      if (part === undefined) return undefined;
      parts.push(part);
    } while (skip(operator));
    return parts.length === 1 ? parts[0] : operator === "|" ? { any: parts } : { all: parts };
  }

  function operand(depth: number): AssetCondition | undefined {
    if (!skip("(")) return /^[()&|]$/.test(tokens[next] ?? "(") ? undefined : tokens[next++];
    const inner = depth < pass.project.limits.config_depth ? series("|", depth + 1) : undefined;
    return skip(")") ? inner : undefined;
  }

  const condition = series("|", 0);
  if (condition !== undefined && next === tokens.length) return condition;
  return pass.error(scalar, "This is not a condition on assets.", "Write it like a & (b | c).");
}
