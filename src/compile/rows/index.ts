export { checkLoadedRows, valueOfRows } from "./checked-rows.js";
export { formatOf, type TableFormat } from "./files.js";
export { type ForEach, type ForEachContext, type LoadedRows, readForEach } from "./for-each.js";
export { COLUMN_KEYS, FOR_EACH_KEYS, LANE_KEYS, SOURCE_KEYS } from "./keys.js";
export { describeColumns } from "./known-columns.js";
export type { FunctionSource, RowSource } from "./source.js";
export { Tables } from "./tables.js";
