import type { TemplateArg } from "../../model/arg.js";
import { didYouMean } from "../../model/suggest.js";
import {
  checkTemplate,
  jinjaReads,
  type RowRead,
  secretChoices,
  templateUses,
  unknownApplication,
} from "../../template/index.js";
import type { Field, RowBinding, Scope } from "../scope.js";
import type { Node, Scalar } from "../yaml/index.js";
import { isFinal } from "./final.js";

/** What the `${{ }}` in a text read. */
export interface RowUse {
  /** The text is one `${{ }}` and nothing else. */
  readonly whole: boolean;
  readonly readsLane: boolean;
  /** Every value that it reads is one that the author listed in an `enum`. */
  readonly onlyEnums: boolean;
  readonly names: readonly string[];
}

const LIST_CHOICES = "List the values that a row may choose from under the column's enum.";

type RowText = Scalar & { readonly text: `${string}\${{${string}` };

export function mentionsRow(node: Node, scope: Scope): node is RowText {
  return scope.rows.length > 0 && node.kind === "scalar" && node.text.includes("${{") && !isFinal(node);
}

/** A fleet asks about the same text for every row. */
const knownUses = new WeakMap<Scalar, { rows: readonly RowBinding[]; use: RowUse }>();

/** Checks the expressions in a scalar that `mentionsRow`. A fault is reported, and gives undefined. */
export function rowUseOf(scalar: Scalar, scope: Scope): RowUse | undefined {
  const { rows } = scope;
  const known = knownUses.get(scalar);
  if (
    known?.rows.length === rows.length &&
    known.rows.every((row, at) => row.declared === rows[at]?.declared)
  )
    return known.use;
  const use = checkUse(scalar, scope);
  if (use) knownUses.set(scalar, { rows, use });
  return use;
}

function checkUse(scalar: Scalar, { pass, rows }: Scope): RowUse | undefined {
  const template = { $: "template", source: scalar.text, rows: true, jinja: false } as const;
  const fault = checkTemplate(template)?.message ?? unknownApplication(template, "row");
  if (fault) return pass.error(scalar, `This \${{ }} cannot be read: ${fault}`);
  const { reads, whole } = templateUses(template);
  let [readsLane, onlyEnums, isGood] = [false, true, true];
  for (const read of reads) {
    const binding = rows.find(({ name }) => name === read.name);
    const complaint = binding ? unknownColumn(read, binding) : unknownRow(read, rows);
    if (complaint) isGood = pass.error(scalar, complaint) ?? false;
    readsLane ||= binding?.of === "lane";
    onlyEnums &&= isEnum(read, binding);
  }
  return isGood ? { whole, readsLane, onlyEnums, names: reads.map(({ name }) => name) } : undefined;
}

function unknownRow({ name }: RowRead, rows: readonly RowBinding[]): string {
  const names = [...new Set(rows.map((binding) => binding.name))];
  return `\${{ }} reads only ${names.join(" and ")} here, not "${name}".${didYouMean(name, names)}`;
}

function unknownColumn({ column, optional }: RowRead, { columns }: RowBinding): string | undefined {
  if (column === undefined || optional || !columns || columns.includes(column)) return undefined;
  const listed = columns.length > 0 ? ` They are ${columns.slice(0, 20).join(", ")}.` : "";
  return `The rows have no column "${column}".${didYouMean(column, columns) || listed}`;
}

/** Whoever edits rows must not get to choose what runs, or with which credentials. False when refused. */
export function allowOnlyEnums(field: Field, choice: string): boolean {
  const { value, scope } = field;
  if (value.kind === "list")
    return value.items.every((item) => allowOnlyEnums({ ...field, value: item }, choice));
  if (value.kind === "mapping") {
    return value.entries.every((entry) => allowOnlyEnums({ ...field, value: entry.value }, choice));
  }
  if (!mentionsRow(value, scope)) return true;
  const use = rowUseOf(value, scope);
  if (use && !use.onlyEnums) {
    scope.pass.error(
      value,
      `"${field.name}" chooses ${choice}, so it can read only enum columns.`,
      LIST_CHOICES,
    );
  }
  return use?.onlyEnums ?? false;
}

/** Jinja sees rows too, so it is held to their columns, and to the rule that they choose no credentials. */
export function checkJinjaRows(scalar: Scalar, template: TemplateArg, { pass, rows }: Scope): void {
  const bindingOf = ({ name }: RowRead): RowBinding | undefined => rows.find((row) => row.name === name);
  for (const read of jinjaReads(template)) {
    const binding = bindingOf(read);
    const complaint = binding && unknownColumn(read, binding);
    if (complaint) pass.error(scalar, complaint);
  }
  for (const read of secretChoices(template)) {
    const binding = bindingOf(read);
    if (binding && !isEnum(read, binding))
      pass.error(
        scalar,
        "This chooses a connection or a variable, so it can read only enum columns.",
        LIST_CHOICES,
      );
  }
}

function isEnum(read: RowRead, binding: RowBinding | undefined): boolean {
  return binding?.declared.some((column) => column.name === read.column && column.enum) ?? false;
}

/** A running task sees the innermost row of each name, which must be the one that the author could see. */
export function checkNotHidden(scalar: Scalar, written: Scope, runsIn: Scope): void {
  const inner = runsIn.rows.slice(0, runsIn.rows.length - written.rows.length);
  const hidden = rowUseOf(scalar, written)?.names.find((name) => inner.some((row) => row.name === name));
  if (hidden === undefined) return;
  const hint = 'Give one of them another name with "as".';
  written.pass.error(
    scalar,
    `This reaches a task in which "${hidden}" is the row of an inner for_each.`,
    hint,
  );
}
