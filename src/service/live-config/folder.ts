import { join, sep } from "node:path";
import { Compiler, type FileResult, type Project } from "../../compile/index.js";
import { shareWith } from "../../compile/share.js";
import type { Deployed } from "./deployed.js";
import { type Fingerprint, Fingerprints } from "./fingerprints.js";
import { type Scan, Scanner } from "./scan.js";
import { type Change, QUICK_MS, waitFor } from "./settling.js";

/** What a file compiled to, and from what. */
interface Reading {
  /** Undefined for a file that is gone. */
  readonly result: FileResult | undefined;
  /** An input that may have changed while it was read has no print. */
  readonly prints: ReadonlyMap<string, Fingerprint | undefined>;
}

interface Pending extends Reading {
  /** When it was last seen to change, and when first. */
  readonly since: number;
  readonly began: number;
}

export interface Progress {
  /** `results` is no longer what it was. */
  readonly isNews: boolean;
  readonly nextLookAt: number | undefined;
  readonly settling: readonly string[];
  /** A file with deployed DAGs is about to be taken in for the first time, as just after a start. */
  readonly isPartial: boolean;
}

/** Files that change within this time, as in a `git checkout`, are one change. */
const BURST_MS = 500;
/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 20;

/**
 * The DAG folder, compiled file by file. A changed file is compiled at once, but counts only when a later
 * look finds its inputs untouched. So nothing that was written while it was read is ever deployed.
 */
export class DagFolder {
  prints: Fingerprints;
  scan: Scan | undefined;
  private readonly scanner: Scanner;
  private readonly accepted = new Map<string, Reading>();
  /** The last that gave DAGs, which a file that is broken meanwhile is compared with. */
  private readonly lastGood = new Map<string, Reading>();
  private readonly pending = new Map<string, Pending>();
  private startedAt: number | undefined;

  constructor(
    path: string,
    readonly project: Project,
    private readonly deployed: Deployed,
    private readonly settleMs: number,
  ) {
    this.scanner = new Scanner(path, project);
    this.prints = new Fingerprints(project.limits);
  }

  /** `whole` is the digest of a file that is known to be written to its end. */
  async look(now: number, whole?: string): Promise<Progress> {
    const readFrom = Date.now() - CLOCK_SLACK_MS;
    const before = this.scan;
    this.startedAt ??= now;
    this.prints = new Fingerprints(this.project.limits, this.prints.taken);
    const scan = this.scanner.scan(this.prints);
    this.scan = scan;
    const stale = this.files().filter((file) => this.needsReading(file, scan));
    const untouched = new Set(this.pending.keys());
    for (const file of stale) untouched.delete(file);
    const printedAhead = new Set(this.prints.taken.keys());
    const results = await this.compile(stale);
    for (const file of stale) {
      const prints = new Map<string, Fingerprint | undefined>();
      let changedAt = 0;
      for (const input of [file, ...(results.get(file)?.reads ?? [])]) {
        const print = this.prints.of(input);
        prints.set(input, printedAhead.has(input) || print.changedAt < readFrom ? print : undefined);
        changedAt = Math.max(changedAt, print.changedAt);
      }
      // What was there before the start has been settling since it was written.
      const since = before ? now : Math.min(changedAt, now);
      this.pending.set(file, {
        result: results.get(file),
        prints,
        since,
        began: this.pending.get(file)?.began ?? now,
      });
    }
    const progress = this.accept(untouched, now, whole);
    const hasOtherFaults = JSON.stringify(before?.diagnostics) !== JSON.stringify(scan.diagnostics);
    return { ...progress, isNews: progress.isNews || hasOtherFaults };
  }

  /** A file that cannot be seen, or has not yet settled for the first time, stands as broken. */
  results(): FileResult[] {
    return this.files().flatMap((file) => {
      const reading = this.scan?.hiding(file) ? undefined : this.accepted.get(file);
      if (reading) return reading.result ?? [];
      return this.deployed.byFile.has(file) ? unread(file) : [];
    });
  }

  /** Every file whose change would matter. */
  inputs(): Set<string> {
    const inputs = new Set<string>();
    for (const readings of [this.accepted, this.pending]) {
      for (const { prints } of readings.values()) for (const input of prints.keys()) inputs.add(input);
    }
    return inputs;
  }

  isSettling(file: string): boolean {
    return this.pending.has(file);
  }

  /** Compiles files as they are now, without taking the results in. `edited` names inputs that are drafted. */
  async compile(
    files: readonly string[],
    edited?: (input: string) => boolean,
  ): Promise<Map<string, FileResult>> {
    const compiler = new Compiler(this.project);
    const results = files
      .filter((file) => this.scan?.yamlFiles.has(file))
      .map((file) => {
        const good = this.lastGood.get(file);
        const isSame = (input: string): boolean =>
          good?.result?.fleetTables.includes(input) ||
          (!edited?.(input) && good?.prints.get(input)?.digest === this.prints.of(input).digest);
        return compiler.compileFile(
          file,
          good && [...good.prints.keys()].every(isSame) ? good.result?.fleets : [],
        );
      });
    results.push(...(await compiler.compileModules(files.filter((file) => this.scan?.modules.has(file)))));
    // Files of one DAG each are often as alike as the rows of a fleet, and can share their parts as those do.
    results.forEach(({ dags }, index) => void shareWith(results[index - 1]?.dags.at(-1)?.dag, dags[0]?.dag));
    return new Map(results.map((result) => [result.file, this.withKnownData(result)]));
  }

  private files(): string[] {
    const { scan, accepted, pending, deployed } = this;
    const found = scan ? [...scan.yamlFiles, ...scan.modules] : [];
    return [...new Set([...found, ...accepted.keys(), ...pending.keys(), ...deployed.byFile.keys()])].sort();
  }

  private needsReading(file: string, scan: Scan): boolean {
    const isPresent = scan.yamlFiles.has(file) || scan.modules.has(file);
    const holds = (reading: Reading | undefined, by: "digest" | "stamp"): boolean => {
      // Each input is printed now, before anything is compiled from it.
      const changed = [...(reading?.prints ?? [])].filter(
        ([input, print]) => print?.[by] !== this.prints.of(input)[by],
      );
      return reading !== undefined && isPresent === (reading.result !== undefined) && changed.length === 0;
    };
    this.prints.of(file);
    if (!scan.hiding(file) && !holds(this.accepted.get(file), "digest"))
      return !holds(this.pending.get(file), "stamp");
    this.pending.delete(file);
    if (!isPresent && !this.deployed.byFile.has(file)) {
      this.accepted.delete(file);
      this.lastGood.delete(file);
    }
    return false;
  }

  /** A YAML file of rows must not pass for a file of DAGs while the one that names it is broken. */
  private withKnownData(result: FileResult): FileResult {
    const known = this.lastGood.get(result.file)?.result?.dataFiles;
    if (!known || !result.failures.some(({ at }) => at === undefined)) return result;
    return { ...result, dataFiles: [...new Set([...result.dataFiles, ...known])] };
  }

  private accept(untouched: ReadonlySet<string>, now: number, whole: string | undefined): Progress {
    const waits = Array.from(this.pending, ([file, reading]) => {
      const wait = this.waitOf(file, reading, whole);
      const readyAt = reading.since + wait;
      return { file, reading, wait, readyAt, isReady: readyAt <= now && untouched.has(file) };
    });
    const unsettledBursts = [
      ...new Set(waits.flatMap(({ isReady, reading }) => (isReady ? [] : reading.began))),
    ];
    let [isNews, isPartial] = [false, false];
    let nextLookAt = Number.POSITIVE_INFINITY;
    for (const { file, reading, wait, readyAt, isReady } of waits) {
      // A file that never comes to rest must not hold the others for ever.
      const patientUntil = reading.began + this.settleMs + 2 * BURST_MS;
      const hasCompany =
        wait > 0 && unsettledBursts.some((began) => Math.abs(began - reading.began) <= BURST_MS);
      if (!isReady || (hasCompany && now < patientUntil)) {
        nextLookAt = Math.min(nextLookAt, isReady ? patientUntil : readyAt);
        isPartial ||= now < patientUntil && !this.accepted.has(file) && this.deployed.byFile.has(file);
        continue;
      }
      this.pending.delete(file);
      this.accepted.set(file, reading);
      if (reading.result?.dags.length) this.lastGood.set(file, reading);
      isNews = true;
    }
    const settling = waits.filter(({ file, wait }) => wait > QUICK_MS && this.pending.has(file));
    return {
      isNews,
      isPartial,
      nextLookAt: this.pending.size > 0 ? nextLookAt : undefined,
      settling: settling.map(({ file }) => file),
    };
  }

  private waitOf(file: string, { result, prints, began }: Pending, whole: string | undefined): number {
    const changedSince = (reading: Reading | undefined): Change["inputs"] =>
      [...prints.keys()]
        .map((input) => ({ file: input, before: reading?.prints.get(input), now: this.prints.of(input) }))
        .filter(({ before, now }) => before?.digest !== now.digest);
    const snapshots = join(this.project.home, "sources", sep);
    const changed = changedSince(this.accepted.get(file));
    if (
      changed.length > 0 &&
      changed.every(({ file, now }) => now.digest === whole || file.startsWith(snapshots))
    )
      return 0;
    const deployed = this.deployed.byFile.get(file) ?? [];
    const isNewFile = began !== this.startedAt && !this.lastGood.has(file);
    return waitFor(
      { result, deployed, inputs: changedSince(this.lastGood.get(file)), isNewFile },
      this.settleMs,
    );
  }
}

function unread(file: string): FileResult {
  const nothing = {
    dags: [],
    diagnostics: [],
    reads: [],
    dataFiles: [],
    fleetTables: [],
    fleets: [],
    functionSources: [],
  };
  return { file, failures: [{ file }], holdsTasks: false, milliseconds: 0, ...nothing };
}
