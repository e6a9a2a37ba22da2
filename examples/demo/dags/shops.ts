import type { TaskContext } from "dagfleet";
import { chance, work } from "./simulate.ts";

export async function fetchReceipts({ shop }: { shop: string }, context: TaskContext): Promise<number[]> {
  const { ds, tryNumber } = context;
  console.log(`Asking the till of ${shop} for the receipts of ${ds}`);
  await work(3, context);
  const unreliability = chance(shop) < 0.08 ? 0.3 : 0.01;
  if (tryNumber === 1 && chance(shop, ds) < unreliability)
    throw new Error(`the till of ${shop} did not answer`);
  const receipts = Array.from({ length: 24 }, (_, n) => Math.round(20 + 300 * chance(shop, ds, n)));
  console.log(`Got ${receipts.length} receipts`);
  return receipts;
}

export function reconcile({ receipts, till }: { receipts: number[]; till: string }): number {
  if (till === "v1") throw new Error("receipts from a v1 till have no tax column");
  return receipts.reduce((sum, amount) => sum + amount, 0);
}

export async function load(
  { takings, target }: { takings: number; target: number },
  context: TaskContext,
): Promise<void> {
  await work(1, context);
  console.log(`Took ${takings}, against a target of ${target}`);
}
