import { realpathSync } from "node:fs";
import { relative } from "node:path";
import type { CompiledFleet, CompiledProject, FileResult } from "../../compile/index.js";
import { replaceFile } from "../../compile/replace-file.js";
import { Draft, Refusal, type RowEdit, TableFile } from "../../compile/rows/edit/index.js";
import { withDraft } from "../../compile/text-file.js";
import { positionOf } from "../../compile/yaml/index.js";
import type { Dag } from "../../model/dag.js";
import type { Diagnostic, Position } from "../../model/diagnostic.js";
import { messageOf, UserError } from "../../model/user-error.js";
import { digestOf } from "../live-config/fingerprints.js";
import { placeOf } from "../live-config/report.js";
import type { Workshop } from "../live-config/workshop.js";
import { describeTable, type RowsWanted, type TableDescription } from "./description.js";

export interface EditRequest extends RowEdit {
  readonly fleet: string;
  readonly revision: string;
}

/** What an edit would do. Only the first few changed DAGs come with their definitions. */
export interface Proposal {
  readonly key: string;
  readonly revision: string;
  readonly added: readonly string[];
  readonly changed: readonly { readonly dagId: string; readonly dag?: Dag }[];
  readonly removed: readonly string[];
}

/** A `Refusal` as data, which can pass between threads and processes. */
export interface Refused {
  readonly refused: Pick<Refusal, "kind" | "message" | "cells">;
}

const MOST_DEFINITIONS = 100;
const CHANGED = "The table has changed since it was read. Read it again, and repeat the edit.";

/** Describes and edits fleets' tables, in the compiling thread. */
export class TableDesk {
  private proposed: { readonly file: string; readonly before: Buffer; readonly after: Buffer } | undefined;

  constructor(private readonly workshop: Workshop) {}

  describe(template: string, wanted: RowsWanted): Promise<TableDescription | Refused> {
    return orRefused(async () => {
      const { folder } = this.workshop;
      const { file } = this.find(template, folder.results()).result;
      const results = folder.isSettling(file)
        ? [...(await folder.compile([file])).values()]
        : folder.results();
      const { result, fleet } = this.find(template, results);
      return describeTable(
        new TableFile(fleet, file, folder.project),
        template,
        result,
        folder.project,
        wanted,
      );
    });
  }

  /** Compiles the project as it would be after the edit, and writes nothing. */
  propose(request: EditRequest): Promise<Proposal | Refused> {
    this.proposed = undefined;
    return orRefused(async () => {
      const { workshop } = this;
      const { folder } = workshop;
      const results = folder.results();
      const { result, fleet } = this.find(request.fleet, results);
      const source = new TableFile(fleet, result.file, folder.project);
      const { file, bytes } = source;
      if (bytes && digestOf(bytes) !== request.revision) throw new Refusal("conflict", CHANGED);
      const isTable = (input: string): boolean =>
        folder.prints.of(input).identity === folder.prints.of(file ?? "").identity;
      const readers = results
        .filter((other) => [other.file, ...other.reads].some(isTable))
        .map((other) => other.file);
      if (file !== undefined && readers.some((reader) => folder.isSettling(reader)))
        throw new Refusal(
          "conflict",
          "The fleet's files have just been changed, and have not yet settled. Try again in a moment.",
        );

      const draft = new Draft(source, request);
      const proposed = { file: realpathSync(file as string), before: bytes as Buffer, after: draft.bytes };
      const proposal = await withDraft(proposed.file, draft.bytes, async () => {
        const compiled = await folder.compile(readers, isTable);
        const after = workshop.combined(results.map((other) => compiled.get(other.file) ?? other));
        // YAML with tasks in it is read as DAGs, even where it is also a table.
        const asConfig =
          source.kind === "yaml" ? readers.filter((reader) => reader !== result.file && isTable(reader)) : [];
        if (asConfig.some((reader) => compiled.get(reader)?.holdsTasks))
          throw new Refusal("invalid", 'With "tasks" in a row, the table would be read as a file of DAGs.');
        const edited = compiled.get(result.file)?.fleets.find(({ template }) => template === request.fleet);
        const table = edited && new TableFile(edited, result.file, folder.project).table;
        const key = table && draft.check(table);
        const row =
          table && request.action !== "remove" ? positionOf(table.table.placeOf(draft.position)) : undefined;
        this.refuseNewFaults(workshop.combined(results), after, row);
        if (key === undefined) throw new Refusal("invalid", "After this edit the fleet would not compile.");
        return { key, revision: digestOf(draft.bytes), ...this.planOf(after, request.fleet) };
      });
      this.proposed = proposed;
      return proposal;
    });
  }

  /** Writes what was last proposed. */
  save(): Promise<Refused | undefined> {
    return orRefused(async () => {
      const { file, before, after } = this.proposed ?? {};
      this.proposed = undefined;
      if (!file || !before || !after) throw new Refusal("conflict", "The edit was interrupted. Try again.");
      try {
        if (before.equals(after) || replaceFile(file, before, after)) return undefined;
      } catch (error) {
        throw new Refusal("conflict", `The table cannot be written: ${messageOf(error)}.`);
      }
      throw new Refusal("conflict", CHANGED);
    });
  }

  private find(
    template: string,
    results: readonly FileResult[],
  ): { result: FileResult; fleet: CompiledFleet } {
    const [found, other] = results.flatMap((result) =>
      result.fleets.filter((fleet) => fleet.template === template).map((fleet) => ({ result, fleet })),
    );
    if (found && !other) return found;
    if (found && other) {
      const files = [found, other].map(({ result }) => this.shortPath(result.file)).join(" and ");
      throw new Refusal("conflict", `Both ${files} have this template, so it has no one table.`);
    }
    const isKnown =
      results.some(({ failures }) => failures.some((failure) => failure.template === template)) ||
      [...this.workshop.deployed.byId.values()].some((dag) => dag.template === template);
    if (isKnown)
      throw new Refusal("conflict", "The fleet's template or table is broken or gone. Mend its files first.");
    throw new Refusal("missing", `There is no fleet ${JSON.stringify(template)}.`);
  }

  /** A bad row of lanes is only a warning, but its lane would fail. */
  private refuseNewFaults(before: CompiledProject, after: CompiledProject, row: Position | undefined): void {
    const isFault = ({ severity, message }: Diagnostic): boolean =>
      severity === "error" || message.startsWith("Bad row");
    // Lines move when a row comes or goes.
    const kindOf = ({ file, message }: Diagnostic): string => `${file} ${message.replace(/\d+/g, "")}`;
    const known = new Map<string, number>();
    for (const kind of before.diagnostics.filter(isFault).map(kindOf))
      known.set(kind, (known.get(kind) ?? 0) + 1);
    for (const fault of after.diagnostics.filter(isFault)) {
      const left = known.get(kindOf(fault)) ?? 0;
      known.set(kindOf(fault), left - 1);
      if (row && placeOf(fault) === placeOf(row)) throw new Refusal("invalid", fault.message);
      if (left === 0)
        throw new Refusal(
          "invalid",
          `That would break ${this.shortPath(fault.file)}:${fault.line}. ${fault.message}`,
        );
    }
  }

  private planOf(after: CompiledProject, template: string): Pick<Proposal, "added" | "changed" | "removed"> {
    const { changed, retired, held } = this.workshop.reviewed(after);
    if (held.some(({ fleet }) => fleet === template))
      throw new Refusal(
        "conflict",
        "A change that would retire most of this fleet is held. An operator must confirm or undo it first.",
      );
    const isDeployed = (id: string): boolean => this.workshop.deployed.byId.has(id);
    return {
      added: changed.map(({ dag }) => dag.id).filter((id) => !isDeployed(id)),
      changed: changed
        .filter(({ dag }) => isDeployed(dag.id))
        .map(({ dag }, index) => ({ dagId: dag.id, dag: index < MOST_DEFINITIONS ? dag : undefined })),
      removed: retired,
    };
  }

  private shortPath(file: string): string {
    return relative(this.workshop.folder.project.folder, file);
  }
}

/** Any other fault of the user's lies with the files, which have changed since they compiled. */
async function orRefused<Result>(work: () => Promise<Result>): Promise<Result | Refused> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const { kind, message, cells } =
      error instanceof Refusal
        ? error
        : new Refusal("conflict", `The table cannot be read: ${error.message}`);
    return { refused: { kind, message, cells } };
  }
}
