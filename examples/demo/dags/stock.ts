import { SkipTask, type TaskContext } from "dagfleet";
import { chance, work } from "./simulate.ts";

const GOODS = ["tea", "coffee", "cocoa", "honey", "jam", "oats", "rice", "soap", "mug", "kettle"];
const EUROS: Record<string, number> = { EUR: 1, GBP: 1.2, USD: 0.9 };

export function priceList({ supplier }: { supplier: string }, { ds }: TaskContext): number[] {
  return GOODS.map((item) => Math.round(100 + 900 * chance(supplier, item, ds)));
}

export function inEuros({ prices, currency }: { prices: number[]; currency: string }): number[] {
  const rate = EUROS[currency];
  if (rate === undefined) throw new Error(`there is no exchange rate for "${currency}"`);
  return prices.map((price) => Math.round(price * rate));
}

export function products(_: unknown, { params }: TaskContext): string[] {
  return Array.from({ length: Number(params.products) }, (_, n) => `${GOODS[n % GOODS.length]}-${1000 + n}`);
}

export async function countStock(_: unknown, context: TaskContext): Promise<number> {
  await work(0.2, context);
  return Math.round(80 * chance(context.key, context.ds));
}

export async function forecast({ stock }: { stock: number }, context: TaskContext): Promise<number> {
  const { key, ds, tryNumber } = context;
  console.log(`${key} has ${stock} in stock`);
  await work(0.6, context);
  if (tryNumber === 1 && chance("forecast", key, ds) < 0.015)
    throw new Error(`the forecast for ${key} did not converge`);
  return Math.round(60 + 60 * chance("demand", key)) - stock;
}

export async function order({ short }: { short: number }, context: TaskContext): Promise<number> {
  if (short <= 0) throw new SkipTask("there is enough in stock");
  await work(0.3, context);
  return short;
}

export async function confirm({ units }: { units: number }, context: TaskContext): Promise<number> {
  await work(0.2, context);
  console.log(`Ordered ${units} of ${context.key}`);
  return units;
}
