import { posix } from "node:path";
import { type Limits, pastLimit } from "../../model/limits.js";
import { messageOf } from "../../model/user-error.js";
import { decodeText } from "../text-file.js";
import { library } from "./libraries.js";
import { lineOf, TableError } from "./table.js";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Names come without their namespace prefix. `text` is what stands directly before the closing tag. */
export interface XmlVisitor {
  open?(name: string, attributes: Attributes): void;
  close?(name: string, text: string): void;
}

export interface Sheet {
  readonly name: string;
  readonly part: string;
  readonly hidden: boolean;
}

const OLD_OR_LOCKED = 0xd0cf11e0;

/** The parts of an xlsx file. Only those that are asked for are unpacked, and only up to the limit. */
export class Workbook {
  readonly sheets: Sheet[] = [];
  readonly sharedStrings: string[] = [];
  /** By style: a format code, or the number of a built-in format. */
  readonly formats: (string | number)[] = [];
  startsIn1904 = false;
  readonly #zip: import("adm-zip");
  #unpacked = 0;

  constructor(
    bytes: Buffer,
    private readonly file: string,
    private readonly limits: Limits,
  ) {
    if (bytes.length >= 4 && bytes.readUInt32BE() === OLD_OR_LOCKED) {
      const hint = "Save it as .xlsx with no password, or as CSV.";
      throw new TableError(
        "This workbook has a password, or is in the old .xls format.",
        lineOf(file, 1),
        hint,
      );
    }
    this.#zip = this.#guarded(() => new (library("adm-zip"))(bytes));
    const main =
      this.#relationsOf("").find(({ type }) => type === "officeDocument")?.part ?? "xl/workbook.xml";
    const relations = this.#relationsOf(main);
    this.#readSheets(
      main,
      new Map(relations.map((one) => [one.id, one.type === "worksheet" ? one.part : undefined])),
    );
    for (const { type, part } of relations) {
      if (type === "sharedStrings") this.#readStrings(part);
      else if (type === "styles") this.#readFormats(part);
    }
  }

  visit(part: string, visitor: XmlVisitor): void {
    this.#guarded(() => {
      const entry = this.#zip.getEntry(part);
      if (!entry) throw new Error(`it has no ${part}`);
      // The library inflates no further than the size that the entry declares.
      this.#unpacked += Math.max(entry.header.size, entry.header.compressedSize);
      if (this.#unpacked > this.limits.config_file_bytes) {
        const finding = `Unpacked, the workbook has ${this.#unpacked.toLocaleString("en-US")} bytes or more`;
        throw new TableError(
          `${pastLimit(finding, "config_file_bytes", this.limits)}.`,
          lineOf(this.file, 1),
        );
      }
      visitXml(decodeText(entry.getData()), visitor);
    });
  }

  #guarded<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      if (error instanceof TableError) throw error;
      const message = `This is not an xlsx workbook, or it is damaged: ${messageOf(error).replace(/^ADM-ZIP: |\.$/g, "")}.`;
      throw new TableError(message, lineOf(this.file, 1), "Save it again as .xlsx, or as CSV.");
    }
  }

  #relationsOf(owner: string): { id?: string; type: string; part: string }[] {
    const folder = posix.dirname(owner);
    const found: { id?: string; type: string; part: string }[] = [];
    this.visit(posix.join(folder, "_rels", `${posix.basename(owner)}.rels`), {
      open(_, { Id: id, Type = "", Target = "" }) {
        found.push({ id, type: posix.basename(Type), part: posix.resolve("/", folder, Target).slice(1) });
      },
    });
    return found;
  }

  #readSheets(main: string, parts: ReadonlyMap<string | undefined, string | undefined>): void {
    this.visit(main, {
      open: (name, attributes) => {
        if (name === "workbookPr") this.startsIn1904 ||= /^(1|true)$/.test(attributes.date1904 ?? "");
        if (name !== "sheet") return;
        const part = parts.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1]);
        const hidden = /hidden/i.test(attributes.state ?? "");
        if (part) this.sheets.push({ name: attributes.name ?? "", part, hidden });
      },
    });
  }

  #readStrings(part: string): void {
    const runs = new TextRuns();
    this.visit(part, {
      close: (name, text) => (name === "si" ? this.sharedStrings.push(runs.take()) : runs.add(name, text)),
    });
  }

  #readFormats(part: string): void {
    const codes = new Map<string | undefined, string | undefined>();
    let inCellStyles = false;
    this.visit(part, {
      open: (name, { numFmtId, formatCode }) => {
        if (name === "numFmt") codes.set(numFmtId, formatCode);
        else if (name === "cellXfs") inCellStyles = true;
        else if (name === "xf" && inCellStyles)
          this.formats.push(codes.get(numFmtId) ?? Number(numFmtId ?? 0));
      },
      close: (name) => {
        if (name === "cellXfs") inCellStyles = false;
      },
    });
  }
}

/** Joins the differently styled pieces of one string, without the readings that Japanese text carries. */
export class TextRuns {
  #pieces: string[] = [];

  add(closedTag: string, text: string): void {
    if (closedTag === "t") this.#pieces.push(text);
    else if (closedTag === "rPh") this.#pieces.pop();
  }

  take(): string {
    const text = this.#pieces.splice(0).join("");
    return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  }
}

function visitXml(xml: string, visitor: XmlVisitor): void {
  const parser = new (library("saxes").SaxesParser)({ xmlns: false, position: false });
  const localName = (name: string): string => name.slice(name.indexOf(":") + 1);
  let text = "";
  const addText = (piece: string): void => {
    text += piece;
  };
  parser.on("opentag", ({ name, attributes }) => {
    text = "";
    visitor.open?.(localName(name), attributes);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", ({ name }) => visitor.close?.(localName(name), text));
  parser.write(xml).close();
}
