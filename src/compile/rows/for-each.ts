import { nameMatcher } from "../../core/column-names.js";
import { declaredNames } from "../../core/row-types.js";
import type { RowRules } from "../../model/columns.js";
import { didYouMean } from "../../model/suggest.js";
import { checkExpression, templateUses } from "../../template/index.js";
import { Diagnostics } from "../diagnostics.js";
import { describeNode, type Node } from "../yaml/index.js";
import { readColumns } from "./columns.js";
import { readFields, textField } from "./fields.js";
import { FOR_EACH_KEYS, LANE_KEYS } from "./keys.js";
import { checkColumns, describeColumns } from "./known-columns.js";
import { columnsReadBy, columnsReadIn, respeltColumns } from "./read-names.js";
import { type RowSource, readSource, type SourceContext } from "./source.js";
import { type Table, TableError } from "./table.js";
import type { Tables } from "./tables.js";

export interface ForEachContext extends SourceContext {
  /** One for the whole compile. */
  readonly tables: Tables;
  /** What reads the rows, and so says how their headers are spelt. */
  readonly config?: Node;
  /** Set on a group or a task, where `max_active`, `tolerate_failures` and run-time rows are allowed. */
  readonly lanes?: {
    /** Whether this value of `rows` is known only at run time. By default, `+task` and `${{ }}` text are. */
    readonly isRunTime?: (rows: Node) => boolean;
  };
}

export interface ForEach {
  readonly rules: RowRules;
  /** The values of the block's keys, those that are the caller's to read among them. */
  readonly fields: { readonly rows: Node } & Partial<
    Record<keyof typeof FOR_EACH_KEYS | keyof typeof LANE_KEYS, Node>
  >;
  /** Absent when the rows are known only at run time. */
  readonly loaded?: LoadedRows;
}

export interface LoadedRows extends Table {
  readonly source: RowSource;
  /** The table or snapshot that was read. */
  readonly file?: string;
  /** Every name that a template may read from a row; none for scalar rows. Absent when no row shows them. */
  readonly columns?: readonly string[];
}

const ONLY_ON_LANES = new Map(
  Object.keys(LANE_KEYS).map((key) => [
    key,
    `"${key}" is for a for_each on a group or a task; here each row is a DAG.`,
  ]),
);
const RUN_TIME_TEXT = /^\+|\$\{\{/;
const NAME = /^(?!(true|false|none|and|or|not|in|is|if|else)$)[a-z_]\w*$/i;

/**
 * Checks a `for_each` block and loads its rows. Undefined, and reported, when the block or the whole source is
 * at fault. A fault of one row is not reported here, but by `checkLoadedRows`.
 */
export function readForEach(node: Node, context: ForEachContext): ForEach | undefined {
  const { diagnostics, lanes } = context;
  const errorsBefore = diagnostics.errorCount;
  if (node.kind !== "mapping") {
    const hint = "Write for_each: { rows: ... }, with a file or a list as the rows.";
    return diagnostics.error(node, `"for_each" must be a mapping, not ${describeNode(node)}.`, { hint });
  }
  const { rows, ...others } = lanes
    ? readFields(node, { ...FOR_EACH_KEYS, ...LANE_KEYS }, diagnostics)
    : readFields(node, FOR_EACH_KEYS, diagnostics, ONLY_ON_LANES);
  if (!rows) {
    return diagnostics.errorCount > errorsBefore
      ? undefined
      : diagnostics.error(node, '"for_each" needs "rows".');
  }
  const fields = { rows, ...others };
  let rules = readRules(fields, diagnostics);
  if (lanes && (lanes.isRunTime ?? isRunTimeText)(rows)) {
    return diagnostics.errorCount > errorsBefore ? undefined : { rules, fields };
  }
  if (isRunTimeText(rows)) {
    const hint = "A for_each on a group or a task can take its rows from a task, or from an outer row.";
    return diagnostics.error(rows, "These rows must be known when the file is compiled.", { hint });
  }

  const source = readSource(rows, context);
  const spellings = source && spellingsFor(source, rules, context);
  if (spellings?.length) rules = { ...rules, spellings };
  const loaded = source && load(source, rules, context);
  if (loaded?.columns && fields.where) checkWhereColumns(fields.where, rules, loaded.columns, diagnostics);
  return diagnostics.errorCount > errorsBefore ? undefined : { rules, fields, loaded };
}

function isRunTimeText(rows: Node): boolean {
  return rows.kind === "scalar" && RUN_TIME_TEXT.test(rows.text);
}

function readRules(fields: ForEach["fields"], diagnostics: Diagnostics): RowRules {
  const as = textField(fields.as, "as", diagnostics) ?? "row";
  if (fields.as && !NAME.test(as))
    diagnostics.error(fields.as, `An expression cannot use "${as}" as a name.`);
  const columns = fields.columns && readColumns(fields.columns, diagnostics);
  const key = textField(fields.key, "key", diagnostics);
  const where = fields.where && readWhere(fields.where, diagnostics);
  return {
    as,
    ...(key !== undefined && { key: nameMatcher(columns?.map(({ name }) => name) ?? [])(key) }),
    ...(columns && { columns }),
    ...(where !== undefined && { where }),
  };
}

function readWhere(node: Node, diagnostics: Diagnostics): string | undefined {
  const text = textField(node, "where", diagnostics)?.trim();
  if (text === undefined) return undefined;
  const where = /^\$?\{\{(.*)\}\}$/s.exec(text)?.[1]?.trim() ?? text;
  const fault = checkExpression(where);
  return fault ? diagnostics.error(node, `"where" is not an expression: ${fault.message}`) : where;
}

/** A header is found in any letter case, whether its column is declared or only read. */
function spellingsFor(source: RowSource, rules: RowRules, context: ForEachContext): string[] {
  const { as, where } = rules;
  const read = [
    ...columnsReadIn(context.config, as),
    ...(where ? columnsReadBy(`\${{ ${where} }}`, as) : []),
  ];
  const declared = declaredNames(rules);
  if (read.every((name) => declared.includes(name))) return [];
  const columns = load(source, rules, { ...context, diagnostics: new Diagnostics() })?.columns ?? [];
  return respeltColumns(
    read,
    columns.filter((name) => !declared.includes(name)),
  );
}

function load(
  source: RowSource,
  rules: RowRules,
  { tables, diagnostics }: ForEachContext,
): LoadedRows | undefined {
  try {
    const table = tables.load(source, rules);
    for (const { at, message } of table.warnings ?? []) diagnostics.warning(at, message);
    const columns = checkColumns(table, rules, source.at, diagnostics);
    return { ...table, source, file: tables.fileOf(source), columns };
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    return diagnostics.error(error.at ?? source.at, error.message, { hint: error.hint });
  }
}

function checkWhereColumns(
  at: Node,
  rules: RowRules,
  columns: readonly string[],
  diagnostics: Diagnostics,
): void {
  if (rules.where === undefined || columns.length === 0) return;
  const { reads } = templateUses({ $: "template", source: `\${{ ${rules.where} }}`, rows: true });
  for (const { name, column, optional } of reads) {
    if (name !== rules.as && columns.includes(name) && column === undefined) {
      diagnostics.error(at, `"where" reads "${name}". Did you mean ${rules.as}.${name}?`);
    } else if (name === rules.as && column !== undefined && !optional && !columns.includes(column)) {
      const message = `The rows have no column "${column}".${didYouMean(column, columns)}`;
      diagnostics.error(at, message, { hint: describeColumns(columns) });
    }
  }
}
