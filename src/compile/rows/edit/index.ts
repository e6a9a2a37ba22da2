export { Draft, type RowEdit } from "./draft.js";
export { type SourceKind, TableFile } from "./table-file.js";
export { Refusal } from "./writer.js";
export { textOfCell, type WrittenColumn } from "./written-table.js";
