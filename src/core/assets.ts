import type { AssetCondition } from "../model/schedule.js";

export function assetsIn(condition: AssetCondition): string[] {
  if (typeof condition === "string") return [condition];
  return ("all" in condition ? condition.all : condition.any).flatMap(assetsIn);
}

export function isMet(condition: AssetCondition, updated: readonly string[]): boolean {
  if (typeof condition === "string") return updated.includes(condition);
  const met = (part: AssetCondition): boolean => isMet(part, updated);
  return "all" in condition ? condition.all.length > 0 && condition.all.every(met) : condition.any.some(met);
}
