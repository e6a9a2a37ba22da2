import { parquetWriteBuffer, schemaFromColumnData } from "hyparquet-writer";

const COLUMNS = {
  order_id: "INT64",
  product: "STRING",
  status: "STRING",
  quantity: "INT32",
  unit_price: "DOUBLE",
  updated_at: "TIMESTAMP",
};

/** A made-up export as real Parquet, in several row groups. A line is the columns in order, its time in µs. */
export function parquetOf(lines, rename = (name) => name) {
  const cells = lines.map(([order, ...rest]) => [BigInt(order), ...rest.slice(0, 4), BigInt(rest[4])]);
  const columnData = Object.entries(COLUMNS).map(([name, type], n) => ({
    name: rename(name),
    type,
    data: cells.map((line) => line[n]),
  }));
  const schema = schemaFromColumnData({ columnData });
  schema.at(-1).converted_type = "TIMESTAMP_MICROS";
  const untyped = columnData.map(({ name, data }) => ({ name, data }));
  return Buffer.from(parquetWriteBuffer({ columnData: untyped, schema, rowGroupSize: 2 }));
}

export const LINES = [
  [1, "tea", "paid", 3, 0.1, 2],
  [1, "tea", "paid", 9, 0.1, 1],
  [2, "tea", "paid", 1, 1.005, 1],
  [3, "tea", "paid", 5, 4, 1],
  [3, "tea", "Cancelled", 5, 4, 2],
  [3, `Bob's "mug"; --`, "paid", 2, 7.5, 1],
];
