import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Limits } from "../../model/limits.js";
import { didYouMean } from "../../model/suggest.js";
import { messageOf } from "../../model/user-error.js";
import { Diagnostics } from "../diagnostics.js";
import { decodeText, readBytes } from "../text-file.js";
import { parseYaml, textSource } from "../yaml/index.js";
import { readCsv } from "./csv.js";
import type { Grid } from "./grid.js";
import { tableOfGrid } from "./grid-table.js";
import { type Document, readJson, readJsonLines } from "./json.js";
import { faultFinder, tableOfDocument } from "./node-table.js";
import type { FileSource } from "./source.js";
import { lineOf, type TableBuilder, TableError } from "./table.js";
import { readXlsx } from "./xlsx.js";

export type TableFormat = "csv" | "xlsx" | "json" | "jsonl" | "yaml";

const EXTENSIONS: Readonly<Record<TableFormat, readonly string[]>> = {
  csv: [".csv", ".tsv", ".tab", ".psv", ".txt"],
  xlsx: [".xlsx", ".xlsm"],
  json: [".json"],
  jsonl: [".jsonl", ".ndjson"],
  yaml: [".yml", ".yaml"],
};

const UNDECODED = "\uFFFD";
const SAVE_AS_UTF8 = 'save the file as UTF-8 ("CSV UTF-8" in Excel)';

export function formatOf(file: string): TableFormat | undefined {
  const extension = extname(file).toLowerCase();
  return (Object.keys(EXTENSIONS) as TableFormat[]).find((format) => EXTENSIONS[format].includes(extension));
}

/** Reads and parses a file of rows. Throws a `TableError`. */
export function openFile({ file, sheet, under }: FileSource, limits: Limits): TableBuilder {
  const format = formatOf(file);
  if (!format) {
    const hint = `A table's name ends in ${Object.values(EXTENSIONS).flat().join(", ")}. A list of rows goes in [ ].`;
    throw new TableError(
      `Cannot read rows from "${basename(file)}": the format is not known.`,
      undefined,
      hint,
    );
  }
  const isGrid = format === "csv" || format === "xlsx";
  if (sheet !== undefined && format !== "xlsx") throw new TableError('"sheet" is only for an xlsx file.');
  if (under !== undefined && isGrid) throw new TableError('"under" is only for a JSON or YAML file.');

  const bytes = bytesOf(file, limits);
  if (isGrid) {
    const grid = format === "xlsx" ? readXlsx(bytes, file, sheet, limits) : csvGrid(bytes, file, limits);
    return (rules) => tableOfGrid(grid, rules);
  }
  const document = readDocument(format, bytes, file, limits);
  return (rules) => tableOfDocument(document, rules, under);
}

function bytesOf(file: string, limits: Limits): Buffer {
  try {
    return readBytes(file, limits);
  } catch (error) {
    const others = namesBeside(file);
    const suggestion = others.includes(basename(file)) ? "" : didYouMean(basename(file), others);
    throw new TableError(`Cannot read ${file}: ${messageOf(error)}.${suggestion}`);
  }
}

function namesBeside(file: string): string[] {
  try {
    return readdirSync(dirname(file));
  } catch {
    return [];
  }
}

/** Bytes do not say which code page they are in, so text in one is refused and never guessed at. */
function textOf(bytes: Buffer, file: string): { text: string; isExact: boolean } {
  const text = decodeText(bytes);
  if (text.startsWith("PK\x03\x04")) {
    throw new TableError(
      "This is a workbook or a zip file, not text.",
      lineOf(file, 1),
      "A workbook's name ends in .xlsx.",
    );
  }
  if (text.slice(0, 4).includes("\0"))
    throw new TableError(`This is not UTF-8 text: ${SAVE_AS_UTF8}.`, lineOf(file, 1));
  return { text, isExact: isUtf8(bytes) || (getBOMEncoding(bytes)?.startsWith("utf-16") ?? false) };
}

function csvGrid(bytes: Buffer, file: string, limits: Limits): Grid {
  const { text, isExact } = textOf(bytes, file);
  const grid = readCsv(text, file, limits);
  if (isExact && !text.includes("\0")) return grid;
  const rows = grid.rows.map((row) => {
    const line = row.cells.join();
    if (line.includes("\0")) return { ...row, fault: "the line holds a NUL character" };
    if (isExact || !line.includes(UNDECODED)) return row;
    return {
      ...row,
      fault: `the line has a character in another encoding, such as Windows-1252: ${SAVE_AS_UTF8}`,
    };
  });
  return { ...grid, rows };
}

function readDocument(format: TableFormat, bytes: Buffer, file: string, limits: Limits): Document {
  const { text, isExact } = textOf(bytes, file);
  const source = textSource(file, text);
  if (!isExact) {
    const at = { source, offset: text.indexOf(UNDECODED) };
    throw new TableError("This character is not UTF-8.", at, "Save the file as UTF-8.");
  }
  if (format === "yaml") return readYaml(text, file, limits);
  return (format === "json" ? readJson : readJsonLines)(text, source, limits);
}

/** A fault inside one row is held back, to be reported as that row's. */
function readYaml(text: string, file: string, limits: Limits): Document {
  const diagnostics = new Diagnostics();
  const root = parseYaml(text, file, { diagnostics, limits });
  const refusal = diagnostics.list.at(-1);
  if (!root) throw new TableError(refusal?.message ?? "This is not YAML.", refusal, refusal?.hint);

  return { root, faultOf: faultFinder(diagnostics.list) };
}
