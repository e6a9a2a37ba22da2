import { relative, resolve } from "node:path";
import {
  type CompiledDag,
  type CompiledProject,
  combine,
  type FileResult,
  type Project,
} from "../../compile/index.js";
import type { FunctionSource } from "../../compile/rows/index.js";
import { snapshotFile } from "../../compile/rows/snapshots.js";
import { positionOf } from "../../compile/yaml/index.js";
import type { HeldChange } from "../../model/config-status.js";
import type { Position } from "../../model/diagnostic.js";
import { Packages } from "../../project/check/packages.js";
import type { Deployable } from "../catalog.js";
import { Deployed } from "./deployed.js";
import { DagFolder, type Progress } from "./folder.js";
import { type Report, reportOf } from "./report.js";
import { type Review, review } from "./review.js";
import { type WatchedFolder, WatchList } from "./watch-list.js";

export interface WorkshopOptions {
  /** A folder, or one file. */
  readonly dags: string;
  readonly project: Project;
  readonly python: string;
  readonly settleMs: number;
  /** Where dagfleet.config.yml is, or could appear. */
  readonly settingsFiles: readonly string[];
}

export interface Look extends Progress {
  readonly watches: ReadonlyMap<string, WatchedFolder>;
  readonly sources: readonly FoundSource[];
  /** One for each of `settingsFiles`. */
  readonly settingsDigests: readonly string[];
}

export interface FoundSource extends Omit<FunctionSource, "at"> {
  readonly at: Position;
  readonly snapshot: string;
  /** The digest of the function's own file. */
  readonly code: string;
}

export interface Verdict {
  /** How many definitions `take` has to give. */
  readonly changed: number;
  readonly retired: readonly string[];
  readonly held: readonly HeldChange[];
  readonly report: Report;
}

/** The part of live config that reads and compiles. It has a thread of its own, so the server never waits for it. */
export class Workshop {
  readonly deployed = new Deployed();
  readonly folder: DagFolder;
  private readonly packages: Packages;
  private toTake: CompiledDag[] = [];

  constructor(private readonly options: WorkshopOptions) {
    this.folder = new DagFolder(options.dags, options.project, this.deployed, options.settleMs);
    const { folder: dagsFolder, limits } = options.project;
    this.packages = new Packages({ dagsFolder, limits, python: options.python });
  }

  async look(now: number, whole?: string): Promise<Look> {
    const { project, settingsFiles, dags } = this.options;
    const progress = await this.folder.look(now, whole);
    const { prints, scan } = this.folder;
    const code: string[] = [];
    const sources = this.folder.results().flatMap(({ functionSources }) =>
      functionSources.map((source) => {
        const file = "file" in source.callable ? resolve(project.folder, source.callable.file) : undefined;
        if (file !== undefined) code.push(file);
        const digest = file === undefined ? "" : prints.of(file).digest;
        return {
          ...source,
          at: positionOf(source.at),
          snapshot: snapshotFile(source, project.home),
          code: digest,
        };
      }),
    );
    const list = new WatchList();
    for (const folder of scan?.folders ?? []) list.addWalked(folder);
    const faulty = scan?.diagnostics.map(({ file }) => file) ?? [];
    list.addFile(dags, true);
    for (const file of [...faulty, ...code, ...settingsFiles]) list.addFile(file, prints.of(file).isLink);
    for (const input of this.folder.inputs()) {
      const { isFolder, isLink } = prints.of(input);
      if (isFolder) list.addListed(input);
      else list.addFile(input, isLink);
    }
    return {
      ...progress,
      settling: progress.settling.map((file) => relative(project.folder, file)),
      watches: list.folders,
      sources,
      settingsDigests: settingsFiles.map((file) => prints.of(file).digest),
    };
  }

  async judge(confirmed: readonly string[]): Promise<Verdict> {
    const project = this.combined(this.folder.results());
    const found = this.reviewed(project, confirmed);
    this.toTake = [...found.changed];
    await this.packages.look(project.dags);
    const diagnostics = [...project.diagnostics, ...this.packages.diagnostics(project.dags, "warning")];
    const report = reportOf(
      { ...project, diagnostics },
      found,
      this.folder.scan,
      this.options.project.limits,
    );
    return { changed: found.changed.length, retired: found.retired, held: found.held, report };
  }

  /** The next few definitions of the last verdict. */
  take(count: number): Deployable[] {
    const { folder } = this.options.project;
    return this.toTake
      .splice(0, count)
      .map(({ dag, version, file }) => ({ dag, version, file: relative(folder, file) }));
  }

  combined(results: readonly FileResult[]): CompiledProject {
    return combine(results, this.options.project, this.folder.scan?.diagnostics);
  }

  reviewed(project: CompiledProject, confirmed: readonly string[] = []): Review {
    return review(project, this.deployed, confirmed, this.options.project.limits);
  }
}
