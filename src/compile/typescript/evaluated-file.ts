/** Compiles what a DAG file's builders made, with the compiler that YAML goes through. */
import type { TypedRow } from "../../core/row-types.js";
import { entriesOf, type Value } from "../../model/value.js";
import type { Compiler } from "../compiler.js";
import type { Failure, FileResult } from "../file-result.js";
import { withRowSchema } from "../rows/row-schema.js";
import { type Entry, type Mapping, placeAt, type Scalar, startOfFile } from "../yaml/index.js";
import type { Evaluation } from "./cache.js";
import { digest, pathsAmong } from "./inputs.js";
import type { Definition, Verdict } from "./messages.js";
import { nodeOfConfig } from "./nodes.js";

export interface Compilation {
  /** Of no use while `lacksVerdicts`. */
  readonly result: FileResult;
  readonly lacksVerdicts: boolean;
  /** For each definition, the rows that its schema was asked about, by their digests. */
  readonly rows: readonly Map<string, Value>[];
}

export function compileEvaluation(file: string, evaluation: Evaluation, compiler: Compiler): Compilation {
  const { definitions, verdicts } = evaluation;
  const rows = (definitions ?? []).map(() => new Map<string, Value>());
  let lacksVerdicts = false;
  const entries = definitions?.flatMap((definition, index) =>
    entryOf(definition, file, (typed) => {
      if (typed.error !== undefined) return refused(typed, typed.error, typed.badColumns);
      const identity = digest(JSON.stringify(typed.row));
      const verdict = verdicts?.[index]?.[identity];
      rows[index]?.set(identity, typed.row);
      lacksVerdicts ||= verdict === undefined;
      return verdict ? judged(typed, verdict) : refused(typed, "it changed while it was being read");
    }),
  );
  const root: Mapping | undefined = entries && { kind: "mapping", ...placeAt(startOfFile(file)), entries };
  const compiled = compiler.compileNode(root, file);
  const paths = pathsAmong(evaluation.inputs).filter((path) => path !== file);
  const contents = evaluation.inputs.flatMap(([kind, path]) =>
    kind === "content" && path !== file ? path : [],
  );
  const result: FileResult = {
    ...compiled,
    // dag-factory would not read this file at all.
    diagnostics: [...evaluation.diagnostics, ...compiled.diagnostics.filter(({ differs }) => !differs)],
    failures: [...compiled.failures, ...(definitions ?? []).flatMap((one) => failureOf(one, file))],
    reads: [...new Set([...compiled.reads, ...paths])],
    // New rows may need the schema, so nothing of a fleet is kept for the next compile.
    fleetTables: [],
    dataFiles: [...compiled.dataFiles, ...contents.filter((path) => /\.ya?ml$/.test(path))],
  };
  return { result, rows, lacksVerdicts };
}

function entryOf(definition: Definition, file: string, refine: (typed: TypedRow) => TypedRow): Entry[] {
  if (!definition.config) return [];
  const { id, config, schema } = definition;
  const at = config.at ?? startOfFile(file);
  const node = nodeOfConfig(config, at, file) as Mapping;
  const entries = node.entries.map(({ key, value }) => ({
    key,
    value: schema && key.text === "for_each" ? withRowSchema(value, { ...schema, refine }) : value,
  }));
  return [{ key: nodeOfConfig(id, at, file) as Scalar, value: { ...node, entries } }];
}

function judged(typed: TypedRow, verdict: Verdict): TypedRow {
  if ("error" in verdict) return refused(typed, verdict.error, verdict.badColumns);
  return verdict.row === undefined ? typed : { row: verdict.row };
}

/** Its empty cells have not got their defaults, so a `where` cannot go by them either. */
function refused({ row }: TypedRow, error: string, badColumns: readonly string[] = []): TypedRow {
  const empty = (entriesOf(row) ?? []).flatMap(([name, cell]) => (cell === null ? String(name) : []));
  return { row, error, badColumns: [...badColumns, ...empty] };
}

function failureOf({ id, config }: Definition, file: string): Failure[] {
  if (config) return [];
  if (typeof id === "string") return [{ file, dagId: id }];
  const isTemplate = typeof id === "object" && id !== null && "text" in id && id.text.includes("${{");
  return [isTemplate ? { file, template: id.text } : { file }];
}
