import type { Project } from "../../compile/index.js";
import { startOfFile } from "../../compile/yaml/index.js";
import type { ConfigStatus, ShownDiagnostic } from "../../model/config-status.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { Store } from "../../store/store.js";
import type { Log } from "../log.js";
import { identityOf, Presenter, placeOf } from "./report.js";
import type { RowFunctions } from "./row-functions.js";
import type { Verdict } from "./workshop.js";

export interface Findings {
  readonly verdict: Pick<Verdict, "held" | "report">;
  readonly settling: readonly string[];
  readonly functions: RowFunctions;
  /** About the server itself. They quote no file: the settings may hold secrets. */
  readonly notices: readonly Diagnostic[];
}

const MOST_LOGGED = 20;

export function notice(
  severity: Diagnostic["severity"],
  file: string,
  message: string,
  hint?: string,
): Diagnostic {
  return { severity, ...startOfFile(file), message, hint };
}

/** Keeps the status in the store, where every server reads it, and logs what is new in it. */
export class StatusBoard {
  private logged = new Set<string>();
  private published: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly project: Project,
    private readonly log: Log,
  ) {}

  /** `judged` are the confirmations that the verdict has used up. */
  async publish(findings: Findings, judged: readonly string[], now: number): Promise<void> {
    const status = this.statusOf(findings);
    const text = JSON.stringify(status);
    if (text === this.published && judged.length === 0) return;
    await this.store.transaction(async ({ notes }) => {
      const before = (await notes.get("config"))?.held ?? [];
      const held = status.held.map((change) => ({
        ...change,
        since: before.find(({ id }) => id === change.id)?.since ?? now,
      }));
      const confirmed = (await notes.get("confirmedChanges")) ?? [];
      await notes.set("config", { ...status, held });
      // A confirmation must not wait for the same change to come round again.
      await notes.set(
        "confirmedChanges",
        confirmed.filter((id) => held.some((change) => change.id === id)),
      );
    });
    this.published = text;
    this.logNews(status);
    await this.store.bell.ring();
  }

  private statusOf({
    verdict,
    settling,
    functions,
    notices,
  }: Findings): Omit<ConfigStatus, "held"> & Pick<Verdict, "held"> {
    const presenter = new Presenter(this.project.folder, this.project.limits);
    const sources = functions.statuses().map((source) => presenter.shortened(source));
    // The compiler's advice to run `dagfleet sync` gives way to what the server's own call makes of it.
    const unfetched = new Set(sources.filter(({ fetchedAt }) => fetchedAt === undefined).map(placeOf));
    const { diagnostics: compiled, errors, warnings, templates } = verdict.report;
    const keptAt = new Map(compiled.map((diagnostic) => [placeOf(diagnostic), diagnostic.kept]));
    const own: ShownDiagnostic[] = [
      ...notices.map((diagnostic) => ({ ...presenter.shortened(diagnostic), kept: [] })),
      ...functions
        .errors()
        .map((error) => presenter.show(error, keptAt.get(placeOf(presenter.shortened(error))))),
    ];
    const rest = compiled.filter(
      (diagnostic) => diagnostic.severity !== "error" || !unfetched.has(placeOf(diagnostic)),
    );
    const isError = ({ severity }: Diagnostic): boolean => severity === "error";
    const ownErrors = own.filter(isError).length;
    return {
      errors: errors + ownErrors - (compiled.length - rest.length),
      warnings: warnings + own.length - ownErrors,
      diagnostics: [...own, ...rest].sort((a, b) => Number(isError(b)) - Number(isError(a))),
      held: verdict.held,
      sources,
      templates,
      settling,
    };
  }

  private logNews({ diagnostics, held }: Pick<ConfigStatus, "diagnostics"> & Pick<Verdict, "held">): void {
    const news = diagnostics.filter((diagnostic) => !this.logged.has(identityOf(diagnostic)));
    for (const { severity, file, line, message, hint, kept } of news.slice(0, MOST_LOGGED))
      this.log[severity === "error" ? "error" : "warn"](
        { file, line, hint, kept: kept.length || undefined },
        message,
      );
    if (news.length > MOST_LOGGED)
      this.log.warn({ more: news.length - MOST_LOGGED }, "dagfleet check lists the rest.");
    for (const { id, fleet, file, retires, dags } of held.filter((change) => !this.logged.has(change.id))) {
      const message = `A change that would retire ${retires.length} of a fleet's ${dags} DAGs is held.`;
      this.log.warn({ fleet, file }, `${message} Undo it, or run: dagfleet confirm ${id}`);
    }
    this.logged = new Set([...diagnostics.map(identityOf), ...held.map(({ id }) => id)]);
  }
}
