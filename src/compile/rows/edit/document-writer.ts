import { headerMatcher, MAPPING_COLUMNS, soleColumnOf } from "../../../core/row-types.js";
import type { RowRules } from "../../../model/columns.js";
import type { Edit } from "../../convert/text.js";
import type { Collections } from "./collections.js";
import type { Part, Span } from "./spans.js";
import { type Cell, type Cells, Refusal, type RowWriter, refuseCell } from "./writer.js";

/** Words that mean nothing else in any YAML. All other text goes in quotes, and so can be no tag, anchor or key. */
const PLAIN = /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w./-]*( [\w./-]+)*$/i;
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffd-\uffff]/g;

export interface RowsInDocument {
  readonly rows: Span;
  readonly isRoot: boolean;
  /** Each row is a line of JSON. */
  readonly isLines: boolean;
}

/** Rows in JSON, JSON Lines or YAML: a list, or a mapping by key, of mappings or of single values. */
export class DocumentWriter implements RowWriter {
  private readonly rows: Span;
  private readonly match: (written: string) => string;
  /** Set when the rows are a mapping. */
  private readonly keyColumn: string | undefined;
  private readonly soleColumn: string;

  constructor(
    private readonly collections: Collections,
    private readonly place: RowsInDocument,
    rules: RowRules,
  ) {
    this.rows = place.rows;
    const isKeyed = this.rows.kind === "mapping";
    this.match = headerMatcher(rules);
    this.keyColumn = isKeyed ? (rules.key ?? MAPPING_COLUMNS.key) : undefined;
    this.soleColumn = soleColumnOf(rules, isKeyed) ?? MAPPING_COLUMNS.value;
  }

  add(cells: Cells): Edit[] {
    const { collections, rows, keyColumn } = this;
    const last = rows.parts.at(-1);
    const own = [...cells].filter(([name]) => name !== keyColumn || (last && this.entryOf(last.value, name)));
    const [[name, cell] = []] = own;
    const isSingle =
      cell && own.length === 1 && name === this.soleColumn && !/^\{/.test(cell.isBare ? cell.text : "");
    const standsAlone =
      isSingle && (last ? last.value.kind !== "mapping" : name === MAPPING_COLUMNS.value && !keyColumn);
    const model = standsAlone
      ? last
      : rows.parts.findLast(({ value }) => value.kind === "mapping" && value.parts.length > 0);
    const row = standsAlone ? this.literal(cell, model?.value) : this.mapping(own, model?.value);
    const isBlock = !standsAlone && own.length > 0 && model !== undefined && !model.value.isFlow;

    if (keyColumn !== undefined) {
      const key =
        cells.get(keyColumn) ?? refuseCell(keyColumn, `column "${keyColumn}" is the key, and needs a value`);
      const colon = isBlock ? `:${collections.breakTo(model.value.start)}` : collections.colonOf(last);
      return collections.append(rows, [this.name(key.text, last) + colon + row]);
    }
    if (this.place.isLines && !last) return [{ start: rows.start, end: rows.end, text: row }];
    if (rows.isFlow || this.place.isLines) return collections.append(rows, [row]);
    const lead = isBlock ? collections.text.slice(model.start, model.value.start) : "";
    const dash = /^- +$/.test(lead) ? lead : isBlock ? `-${collections.breakTo(model.value.start)}` : "- ";
    return collections.append(rows, [dash + row]);
  }

  change(position: number, cells: Cells): Edit[] {
    const { collections, keyColumn } = this;
    const part = this.rows.parts[position] as Part;
    const row = part.value;
    if (row.kind === "alias")
      throw new Refusal("conflict", "This row is an alias of another part of the file, so change it there.");
    const edits: Edit[] = [];
    const added: [string, Cell][] = [];
    for (const [name, cell] of cells) {
      const entry = this.entryOf(row, name);
      if (entry) edits.push(collections.replaceValue(entry, this.literal(cell, entry.value)));
      else if (name === keyColumn && part.key) edits.push({ ...part.key, text: this.name(cell.text, part) });
      else added.push([name, cell]);
    }
    if (added.length === 0) return edits;
    if (row.kind === "mapping") return [...edits, ...collections.append(row, this.entries(added, row))];

    const sole = cells.get(this.soleColumn);
    if (sole && added.length === 1)
      return [...edits, collections.replaceValue(part, this.literal(sole, row))];
    // A single value becomes a mapping, in which it keeps its spelling.
    const text = collections.text.slice(row.start, row.end);
    if (!sole && !/^(|~|null)$/i.test(text)) added.unshift([this.soleColumn, { text, isBare: true }]);
    return [...edits, collections.replaceValue(part, this.mapping(added, undefined))];
  }

  remove(position: number): Edit[] {
    return this.collections.remove(this.rows, position, this.place.isRoot);
  }

  private entryOf(row: Span | undefined, column: string): Part | undefined {
    return row?.parts.find(({ key }) => key && this.match(key.name) === column);
  }

  private mapping(cells: readonly (readonly [string, Cell])[], model: Span | undefined): string {
    const rank = (column: string): number => this.entryOf(model, column)?.start ?? Number.MAX_SAFE_INTEGER;
    return this.collections.mappingLike(
      model,
      this.entries(
        cells.toSorted(([a], [b]) => rank(a) - rank(b)),
        model,
      ),
    );
  }

  private entries(cells: readonly (readonly [string, Cell])[], model: Span | undefined): string[] {
    return cells.map(([column, cell]) => {
      const like = this.entryOf(model, column);
      const first = like ?? model?.parts[0];
      return (
        this.name(like?.key?.name ?? column, first) +
        this.collections.colonOf(first) +
        this.literal(cell, like?.value)
      );
    });
  }

  private name(text: string, model: Part | undefined): string {
    return this.literal({ text, isBare: false }, model?.key);
  }

  /** In the quotes of `model`, where they can hold it. */
  private literal({ text, isBare }: Cell, model: { readonly start: number } | undefined): string {
    const { isYaml, text: source } = this.collections;
    const quote = model && source[model.start];
    if (isYaml && !isBare && quote === "'" && /^[ -~]*$/.test(text)) return `'${text.replaceAll("'", "''")}'`;
    if (isYaml && !isBare && quote !== '"' && PLAIN.test(text)) return text;
    const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return (isBare ? text : JSON.stringify(text)).replace(UNPRINTABLE, escaped);
  }
}
