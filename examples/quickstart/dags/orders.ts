import { readFileSync } from "node:fs";

interface Order {
  shop: string;
  product: string;
  quantity: number;
  price: number;
}

/** Stands in for a database. The orders are made up. */
function sampleOrders(): Order[] {
  const text = readFileSync(new URL("sample-orders.csv", import.meta.url), "utf8");
  const [, ...lines] = text.trim().split(/\r?\n/);
  return lines.map((line) => {
    const [shop = "", product = "", quantity, price] = line.split(",");
    return { shop, product, quantity: Number(quantity), price: Number(price) };
  });
}

export function ordersOfShop({ shop }: { shop: string }): Order[] {
  return sampleOrders().filter((order) => order.shop === shop);
}

export function ordersOfProduct({ product }: { product: string }): Order[] {
  return sampleOrders().filter((order) => order.product === product);
}

export function products(): string[] {
  return [...new Set(sampleOrders().map((order) => order.product))];
}
