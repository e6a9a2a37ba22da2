import { runInNewContext } from "node:vm";
import picomatch from "picomatch";
import type { Dag } from "../model/dag.js";
import { printJson } from "../model/json.js";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, fieldOf, type Value } from "../model/value.js";

const LONGEST_MATCH_MS = 1000;

/** A DAG must meet every part that is given. */
export interface DagSelector {
  /** Any one of these. */
  readonly ids?: readonly string[];
  /** Patterns for the id, such as `ticker_*`. Any one of them. */
  readonly globs?: readonly string[];
  /** All of these. */
  readonly tags?: readonly string[];
  /** A fleet's template as it is written, or the id of any DAG in the fleet. */
  readonly fleet?: string;
  /** Columns, and the text that each must have, in any letter case. A column that is repeated may have either. */
  readonly rows?: readonly (readonly [column: string, value: string])[];
}

interface Candidate {
  readonly dag: Dag;
}

export function isEmptySelector({ ids, globs, tags, fleet, rows }: DagSelector): boolean {
  return ids === undefined && globs === undefined && fleet === undefined && !tags?.length && !rows?.length;
}

/** An empty selector picks all. Ids and globs add to each other. */
export function selectDags<Item extends Candidate>(
  candidates: Iterable<Item>,
  selector: DagSelector,
): Item[] {
  const all = [...candidates];
  const { ids, globs, tags = [], rows = [] } = selector;
  const named = new Set(ids);
  if (globs)
    for (const id of matchingIds(
      all.map(({ dag }) => dag.id),
      globs,
    ))
      named.add(id);
  const template = all.find(({ dag }) => dag.id === selector.fleet)?.dag.fleet?.template ?? selector.fleet;
  const wanted = new Map<string, Set<string>>();
  for (const [column, value] of rows) {
    wanted.set(folded(column), (wanted.get(folded(column)) ?? new Set()).add(folded(value)));
  }
  const columns = [...wanted];
  return all.filter(
    ({ dag }) =>
      ((!ids && !globs) || named.has(dag.id)) &&
      (template === undefined || dag.fleet?.template === template) &&
      tags.every((tag) => dag.tags.includes(tag)) &&
      columns.every(([column, values]) => {
        const cell = cellOf(dag, column);
        return cell !== undefined && values.has(folded(cellText(cell)));
      }),
  );
}

/** As `selectDags`, but it throws, naming the cause, if an id is unknown or nothing is picked. */
export function requireDags<Item extends Candidate>(
  candidates: Iterable<Item>,
  selector: DagSelector,
): Item[] {
  const all = [...candidates];
  const known = new Set(all.map(({ dag }) => dag.id));
  const unknown = selector.ids?.find((id) => !known.has(id));
  if (unknown !== undefined)
    throw new UserError(`there is no DAG "${unknown}".${didYouMean(unknown, known)}`);
  const selected = selectDags(all, selector);
  if (selected.length === 0) throw new UserError(`no DAG is selected.${likelyCause(all, selector)}`);
  return selected;
}

/** Reads `column=value`. */
export function rowCondition(text: string): [column: string, value: string] {
  const at = text.indexOf("=");
  if (at < 1) throw new UserError(`a row is selected by column=value, as in region=eu, not by "${text}"`);
  return [text.slice(0, at), text.slice(at + 1)];
}

/** A row's value as a person would type it. */
export function cellText(cell: Value): string {
  if (typeof cell === "string") return cell;
  const json = cell === null ? "" : printJson(cell);
  return json.startsWith('"') ? JSON.parse(json) : json;
}

/** The columns of a DAG's row. A row that is a single value has the one column `key`. */
export function cellsOf({ fleet }: Dag): readonly (readonly [string, Value])[] {
  if (!fleet) return [];
  return entriesOf(fleet.row)?.map(([name, cell]) => [cellText(name), cell]) ?? [["key", fleet.row]];
}

/** A glob with many stars can take years to refuse one id, and this is the engine's thread. */
export function matchingIds(ids: readonly string[], globs: readonly string[]): string[] {
  const match = (): string[] => {
    const matches = picomatch(globs.filter(Boolean), { dot: true });
    return ids.filter((id) => matches(id));
  };
  try {
    return runInNewContext("match()", { match }, { timeout: LONGEST_MATCH_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new UserError("the glob takes too long to match: use fewer wildcards");
  }
}

function cellOf(dag: Dag, column: string): Value | undefined {
  if (!dag.fleet) return undefined;
  const cell = fieldOf(dag.fleet.row, column);
  return cell === undefined ? cellsOf(dag).find(([name]) => folded(name) === column)?.[1] : cell;
}

function folded(text: string): string {
  return text.trim().toLowerCase();
}

function likelyCause(all: readonly Candidate[], { tags = [], fleet, rows = [] }: DagSelector): string {
  const dags = all.map(({ dag }) => dag);
  const asked: [kind: string, names: readonly string[], known: Set<string>][] = [
    ["tag", tags, new Set(dags.flatMap((dag) => dag.tags))],
    [
      "fleet",
      fleet === undefined ? [] : [fleet],
      new Set(dags.flatMap((dag) => (dag.fleet ? [dag.fleet.template, dag.id] : []))),
    ],
    [
      "column",
      rows.map(([column]) => folded(column)),
      new Set(dags.flatMap((dag) => cellsOf(dag).map(([name]) => folded(name)))),
    ],
  ];
  for (const [kind, names, known] of asked) {
    const name = names.find((each) => !known.has(each));
    if (name !== undefined) return ` There is no ${kind} "${name}".${didYouMean(name, known)}`;
  }
  return "";
}
