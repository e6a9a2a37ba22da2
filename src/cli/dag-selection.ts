import { systemClock } from "../engine/clock.js";
import type { Dag } from "../model/dag.js";
import { UserError } from "../model/user-error.js";
import { ConfigError } from "../project/config-file.js";
import { loadProject } from "../project/load-project.js";
import { Catalog, type Deployable, type DeployedDag } from "../service/catalog.js";
import { Control } from "../service/control.js";
import { type DagSelector, isEmptySelector, requireDags, rowCondition } from "../service/select.js";
import type { Store } from "../store/store.js";
import type { Invocation } from "./command.js";
import { printDiagnostics } from "./output/diagnostics.js";
import { plural } from "./output/text.js";
import { isGlob } from "./select-dags.js";

export interface SelectionOptions {
  readonly tag?: readonly string[];
  readonly fleet?: string;
  readonly row?: readonly string[];
  readonly all?: boolean;
}

export interface Chosen {
  readonly dags: readonly Deployable[];
  /** All that they were chosen from. */
  readonly among: readonly Deployable[];
  readonly serverIsUp: boolean;
}

export function selectorOf(names: readonly string[], { tag, fleet, row }: SelectionOptions): DagSelector {
  const named = names.length > 0 && {
    ids: names.filter((name) => !isGlob(name)),
    globs: names.filter(isGlob),
  };
  return { ...named, tags: tag, fleet, rows: row?.map(rowCondition) };
}

/** Chooses among the server's DAGs if one is up, and otherwise among those in the folder. */
export async function chooseDags(
  store: Store,
  { settings, options, args }: Invocation<SelectionOptions>,
): Promise<Chosen> {
  const selector = selectorOf(args, options);
  if (isEmptySelector(selector) && !options.all)
    throw new UserError("name DAGs, or give --tag, --fleet, --row or --all");
  if (await new Control(store, systemClock).server()) {
    const among = (await deployedDags(store)).filter(({ retiredAt }) => retiredAt === null);
    return { dags: requireDags(among, selector), among, serverIsUp: true };
  }
  const { dags: among, diagnostics } = await loadProject(settings);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  try {
    const dags = requireDags(among, selector);
    printDiagnostics(errors);
    return { dags, among, serverIsUp: false };
  } catch (error) {
    throw error instanceof UserError ? new ConfigError(error.message, errors) : error;
  }
}

/** The ids that a selection picks, among all DAGs that are deployed or have run. Undefined for no selection. */
export async function dagIdsWithHistory(
  store: Store,
  names: readonly string[],
  options: SelectionOptions,
): Promise<string[] | undefined> {
  const selector = selectorOf(names, options);
  if (isEmptySelector(selector)) return undefined;
  const known = new Map<string, { dag: Dag }>((await deployedDags(store)).map((each) => [each.dagId, each]));
  for (const { dagId, version } of await store.runs.latestVersions()) {
    if (!known.has(dagId)) known.set(dagId, { dag: await store.runs.definition(version) });
  }
  return requireDags(known.values(), selector).map(({ dag }) => dag.id);
}

async function deployedDags(store: Store): Promise<DeployedDag[]> {
  const catalog = new Catalog(store);
  await catalog.refresh();
  return [...catalog.dags.values()];
}

/** One name, or a count. */
export function describeDags(dags: readonly Deployable[]): string {
  return dags.length === 1 ? (dags[0] as Deployable).dag.id : plural(dags.length, "DAG");
}

export function tellIfNoServer({ serverIsUp }: Pick<Chosen, "serverIsUp">): void {
  if (!serverIsUp) process.stderr.write('No server is up. This takes effect once "dagfleet serve" is.\n');
}
