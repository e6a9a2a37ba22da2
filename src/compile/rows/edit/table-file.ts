import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { applyEdits, type Edit } from "../../convert/text.js";
import { isDefaultsFile } from "../../defaults.js";
import { tablesOf } from "../../file-inputs.js";
import type { CompiledFleet } from "../../file-result.js";
import type { Project } from "../../project.js";
import { encodedLike } from "../../replace-file.js";
import { decodeText, readBytes } from "../../text-file.js";
import type { Node } from "../../yaml/index.js";
import { readCsv } from "../csv.js";
import { formatOf, type TableFormat } from "../files.js";
import { Collections } from "./collections.js";
import { CsvWriter } from "./csv-writer.js";
import { DocumentWriter, type RowsInDocument } from "./document-writer.js";
import { holdsAnchor, jsonSpans, pathTo, type Span, yamlSpans } from "./spans.js";
import { lineEnd, Refusal, type RowWriter } from "./writer.js";
import { WrittenTable } from "./written-table.js";

export type SourceKind = TableFormat | "inline" | "env" | "call";

const NEVER_WRITTEN: Partial<Record<SourceKind, string>> = {
  xlsx: "A workbook cannot be written without losing its formulas and formats. Edit it in a spreadsheet, or save it as CSV.",
  env: "These rows come from an environment variable, which is set where the server starts.",
  call: "These rows come from a function. Change them where it gets them.",
};

/** A fleet's rows, with the file that they are written in. */
export class TableFile {
  readonly kind: SourceKind;
  /** Absent for a variable or a function. */
  readonly file: string | undefined;
  readonly bytes: Buffer | undefined;
  readonly table: WrittenTable;

  /** `dagFile` holds the fleet's template. Throws a `UserError` when the rows cannot be read. */
  constructor(
    private readonly fleet: CompiledFleet,
    private readonly dagFile: string,
    private readonly project: Project,
  ) {
    const { source, rules } = fleet;
    this.kind = source.kind === "file" ? (formatOf(source.file) ?? "csv") : source.kind;
    this.file =
      source.kind === "file" ? source.file : source.kind === "inline" ? source.at.source.file : undefined;
    this.bytes = this.file === undefined ? undefined : readBytes(this.file, project.limits);
    this.table = new WrittenTable(tablesOf(project).load(source, rules), fleet);
  }

  /** Throws a `Refusal` that says why the table cannot be written. */
  writer(): RowWriter {
    const { kind, file, bytes, table } = this;
    if (file === undefined || bytes === undefined || kind === "xlsx")
      throw unwritable(NEVER_WRITTEN[kind] ?? "");
    if (kind === "inline" && formatOf(file) !== "yaml")
      throw unwritable("These rows are written in code. Move them to a CSV file.");
    if (this.project.copyOf)
      throw unwritable(`The DAG folder is a copy of ${this.project.copyOf}. Upload the changed file there.`);
    if (!mayReplace(realpathSync(file)))
      throw unwritable("The server may not write the file, or its folder.");
    const text = decodeText(bytes);
    if (!encodedLike(bytes, text).equals(bytes))
      throw unwritable("The file is not UTF-8. Save it as that first.");
    if (kind === "csv")
      return new CsvWriter(text, readCsv(text, file, this.project.limits), table.table, this.fleet.rules);

    const node = table.table.node as Node;
    const isYaml = kind === "yaml" || kind === "inline";
    const isConfig = kind === "inline" || file === this.dagFile || isDefaultsFile(file);
    const place = isYaml ? rowsInYaml(text, node, isConfig) : rowsInJson(text, node, kind === "jsonl");
    if (place?.rows.parts.length !== table.table.rows.length)
      throw unwritable("The rows are merged from several places, or one of their keys is written twice.");
    return new DocumentWriter(new Collections(text, isYaml), place, this.fleet.rules);
  }

  /** The file's bytes after these edits. */
  edited(edits: readonly Edit[]): Buffer {
    const bytes = this.bytes as Buffer;
    return encodedLike(bytes, applyEdits(decodeText(bytes), edits));
  }
}

function unwritable(reason: string): Refusal {
  return new Refusal("conflict", reason);
}

function mayReplace(file: string): boolean {
  try {
    for (const path of [file, dirname(file)]) accessSync(path, constants.W_OK);
    // Root may write anything, but the mode still says what is meant.
    return (statSync(file).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}

function rowsInYaml(text: string, node: Node, isConfig: boolean): RowsInDocument | undefined {
  let roots: Span[];
  try {
    roots = yamlSpans(text);
  } catch {
    throw unwritable(
      "A bracket or a quote in the file goes on at too shallow an indentation. Indent those lines first.",
    );
  }
  const path = roots.map((root) => pathTo(root, node.kind, node.offset)).find(Boolean);
  const rows = path?.at(-1);
  if (!path || !rows || rows.parts.some(({ key }) => key?.name === "<<")) return undefined;
  // Through an alias a row's value could stand where text is a template or a command.
  if (isConfig && (path.some(({ hasAnchor }) => hasAnchor) || holdsAnchor(rows)))
    throw unwritable(
      "The rows have a YAML anchor, by which other config could use them. Move them to a file of their own.",
    );
  return { rows, isRoot: path.length === 1, isLines: false };
}

function rowsInJson(text: string, node: Node, mayBeLines: boolean): RowsInDocument | undefined {
  const root = jsonSpans(text);
  // A JSON Lines file may hold plain JSON too, and does when it has no rows.
  const path = root && pathTo(root, node.kind, node.offset);
  const rows = path?.at(-1);
  if (rows) return { rows, isRoot: true, isLines: mayBeLines && rows === root && rows.parts.length === 0 };
  if (!mayBeLines || node.kind !== "list") return undefined;
  const leaf = { isFlow: false, hasAnchor: false, parts: [] };
  const parts = node.items.map(({ offset: start }) => {
    const end = lineEnd(text, start);
    return {
      start,
      value: jsonSpans(text.slice(start, end), start) ?? { ...leaf, kind: "scalar" as const, start, end },
    };
  });
  return { rows: { ...leaf, kind: "list", start: 0, end: text.length, parts }, isRoot: true, isLines: true };
}
