import type { Extract } from "./extract.ts";
import { type OrderLine, orderLines } from "./order-lines.ts";

export interface ProductSales {
  product: string;
  orders: number;
  units: number;
  /** Whole cents, so that sums are exact. */
  cents: number;
}

const CANCELLED = ["cancelled", "canceled"];

/** From a day's order lines, with each change to them, to what was sold of each product. */
export async function transform({ extract }: { extract: Extract }): Promise<ProductSales[]> {
  const newest = new Map<string, OrderLine>();
  for await (const line of orderLines(extract)) {
    const key = JSON.stringify([line.order_id, line.product]);
    const known = newest.get(key);
    if (!known || line.updated_at >= known.updated_at) newest.set(key, line);
  }

  const sales = new Map<string, ProductSales>();
  for (const { product, status, quantity, unit_price } of newest.values()) {
    if (CANCELLED.includes(status)) continue;
    const total = sales.get(product) ?? { product, orders: 0, units: 0, cents: 0 };
    total.orders += 1;
    total.units += quantity;
    total.cents += toCents(quantity * unit_price);
    sales.set(product, total);
  }
  return [...sales.values()];
}

/** Half a cent goes away from zero. As a float, 1.005 × 100 falls just short of the half. */
function toCents(amount: number): number {
  return Math.sign(amount) * Math.round(Number(Math.abs(amount * 100).toPrecision(15)));
}
