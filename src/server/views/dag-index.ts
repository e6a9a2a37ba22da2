import type { Dag } from "../../model/dag.js";
import { didYouMean } from "../../model/suggest.js";
import type { Catalog, DeployedDag } from "../../service/catalog.js";
import { cellsOf, cellText } from "../../service/select.js";
import { ApiError } from "../http/errors.js";

interface Sorted {
  readonly all: readonly DeployedDag[];
  readonly active: readonly DeployedDag[];
  readonly fleets: ReadonlyMap<string, readonly DeployedDag[]>;
}

/** The catalog in the order of its ids, and by fleet. It is sorted when it is first read after a change. */
export class DagIndex {
  private sorted: Sorted | undefined;
  private readonly searchTexts = new WeakMap<Dag, string>();

  constructor(private readonly catalog: Catalog) {
    catalog.onChange(() => {
      this.sorted = undefined;
    });
  }

  /** Retired DAGs are only in `all`. */
  get lists(): Sorted {
    this.sorted ??= sort(this.catalog);
    return this.sorted;
  }

  named(dagId: string): DeployedDag {
    const { dags } = this.catalog;
    const deployed = dags.get(dagId);
    if (deployed) return deployed;
    throw new ApiError("not_found", `there is no DAG "${dagId}".${didYouMean(dagId, dags.keys())}`);
  }

  /** How well a DAG matches words in lower case, from 0 for best. Undefined if one of them is not found. */
  rank(dag: Dag, words: readonly string[]): number | undefined {
    const text = this.searchTexts.get(dag) ?? searchText(dag);
    this.searchTexts.set(dag, text);
    if (!words.every((word) => text.includes(word))) return undefined;
    const phrase = words.join(" ");
    return text.includes(`\n${phrase}\n`) ? 0 : text.includes(`\n${phrase}`) ? 1 : 2;
  }
}

function sort({ dags }: Catalog): Sorted {
  const all = [...dags.keys()].sort().map((id) => dags.get(id) as DeployedDag);
  const active = all.filter(({ retiredAt }) => retiredAt === null);
  const fleets = new Map<string, DeployedDag[]>();
  for (const deployed of active) {
    if (deployed.fleet === null) continue;
    const members = fleets.get(deployed.fleet);
    if (members) members.push(deployed);
    else fleets.set(deployed.fleet, [deployed]);
  }
  return { all, active, fleets };
}

function searchText(dag: Dag): string {
  const cells = cellsOf(dag).map(([, cell]) => cellText(cell));
  return ["", dag.id, dag.displayName ?? "", ...dag.tags, ...cells, ""].join("\n").toLowerCase();
}
