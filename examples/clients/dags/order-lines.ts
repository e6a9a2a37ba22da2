import { FailTask } from "dagfleet";
import { z } from "zod";
import type { Extract } from "./extract.ts";
import { load } from "./packages.ts";

/** Parquet's 64-bit integers arrive as bigints. */
const number = z.union([z.number(), z.bigint().transform(Number)], "expected a number");
const id = z.union([z.string(), z.int(), z.bigint()]).transform(String).pipe(z.string().trim().min(1));

const OrderLine = z.object({
  order_id: id,
  product: id,
  status: z.string().trim().toLowerCase(),
  quantity: number.pipe(z.int()),
  unit_price: number,
  updated_at: z.bigint("expected a timestamp"),
});

/** In nanoseconds. A Date would make a tie of two changes within a millisecond. */
const parsers = {
  timestampFromMilliseconds: (time: bigint) => time * 1_000_000n,
  timestampFromMicroseconds: (time: bigint) => time * 1000n,
  timestampFromNanoseconds: (time: bigint) => time,
};

export type OrderLine = z.infer<typeof OrderLine>;

/** Reads one row group at a time. A row that makes no sense fails the day, as its totals would be wrong. */
export async function* orderLines({ source, file }: Extract): AsyncGenerator<OrderLine> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } = load("hyparquet");
  const { compressors } = load("hyparquet-compressors");
  const buffer = await asyncBufferFromFile(file);
  const metadata = await parquetMetadataAsync(buffer).catch((cause) => {
    throw new FailTask(`${source} is not a whole Parquet file`, { cause });
  });

  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const spellings = Object.keys(OrderLine.shape).map((name) => {
    const spelling = names.find((each) => each.toLowerCase() === name);
    if (spelling === undefined) throw new FailTask(`${source} has no column ${name}`);
    return [name, spelling] as const;
  });
  const columns = spellings.map(([, spelling]) => spelling);

  let done = 0;
  for (const group of metadata.row_groups) {
    const range = { rowStart: done, rowEnd: done + Number(group.num_rows) };
    for (const row of await parquetReadObjects({
      file: buffer,
      metadata,
      columns,
      compressors,
      parsers,
      ...range,
    })) {
      done++;
      const line = OrderLine.safeParse(Object.fromEntries(spellings.map(([name, own]) => [name, row[own]])));
      if (!line.success) throw new FailTask(`${source}, row ${done}: ${z.prettifyError(line.error)}`);
      yield line.data;
    }
  }
}
