import { existsSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { compileProject, versionOf } from "../../compile/index.js";
import type { Dag } from "../../model/dag.js";
import { UserError } from "../../model/user-error.js";
import { databaseName } from "../../store/postgres/url.js";
import type { Settings } from "../settings.js";
import { findTree, type GitTree, withCheckout } from "./git.js";
import type { Earlier } from "./index.js";

/** What a plan compares with. */
export interface Baseline {
  readonly dags: readonly Earlier[];
  /** Whatever makes it less than a true picture. */
  readonly caveats: readonly string[];
}

/** `against` is a path or a git ref. Without it, the baseline is what is deployed. */
export async function baselineOf(settings: Settings, against: string | undefined): Promise<Baseline> {
  if (against === undefined) return deployed(settings);
  const tree = await findTree(settings.dagsFolder, against);
  if (typeof tree === "string") {
    if (existsSync(against)) return fromPath(settings, path.resolve(against));
    throw new UserError(`--against "${against}" is neither a path nor a git ref: ${tree}`);
  }
  if (!existsSync(against)) return fromGit(settings, tree);
  throw new UserError(
    `"${against}" is both a path and a git ref. Write ./${against}, or ${against}^0 for the ref.`,
  );
}

async function deployed(settings: Settings): Promise<Baseline> {
  const { databaseFile } = await import("../../store/sqlite.js");
  const place = settings.db === undefined ? settings.home : databaseName(settings.db);
  const nothing = { dags: [], caveats: [`Nothing is deployed in ${place}, so every DAG is new.`] };
  if (settings.db === undefined && !existsSync(databaseFile(settings.home))) return nothing;
  const { withStore } = await import("../open-store.js");
  return withStore(settings, async (store) => {
    const dags: Earlier[] = [];
    for (const { version, retiredAt, file: name } of await store.dags.list()) {
      const file = path.resolve(settings.dagsFolder, name);
      // With one file named, the DAGs of other files are not gone.
      if (retiredAt !== null || (settings.dags !== settings.dagsFolder && file !== settings.dags)) continue;
      dags.push({ dag: await store.runs.definition(version), version, file });
    }
    return dags.length > 0 ? { dags, caveats: [] } : nothing;
  });
}

function fromPath(settings: Settings, given: string): Promise<Baseline> {
  // Another copy of the whole project is as natural to name as its DAG folder.
  const name = path.basename(settings.dagsFolder);
  const isProject = existsSync(path.join(given, name)) && !existsSync(path.join(settings.dagsFolder, name));
  const isFile = statSync(given).isFile();
  const folder = isFile ? path.dirname(given) : isProject ? path.join(given, name) : given;
  const there = (file: string): string => path.resolve(folder, path.relative(settings.dagsFolder, file));
  const { defaults } = settings;
  const hasDefaults =
    defaults && ["yml", "yaml"].some((end) => existsSync(path.join(there(defaults), `defaults.${end}`)));
  return compiledAt(
    settings,
    isFile ? given : there(settings.dags),
    hasDefaults ? there(defaults) : defaults,
  );
}

function fromGit(settings: Settings, tree: GitTree): Promise<Baseline> {
  // All of it, since rows and defaults may lie outside the DAG folder.
  return withCheckout(tree, (copy) => {
    const there = (file: string): string => {
      const real = existsSync(file) ? realpathSync(file) : file;
      return isWithin(tree.root, real) ? path.join(copy, path.relative(tree.root, real)) : file;
    };
    const dags = path.join(there(settings.dagsFolder), path.relative(settings.dagsFolder, settings.dags));
    return compiledAt(settings, dags, settings.defaults && there(settings.defaults));
  });
}

async function compiledAt(settings: Settings, dags: string, defaults: string | undefined): Promise<Baseline> {
  if (!existsSync(dags))
    return { dags: [], caveats: ["What is compared with has no such DAG folder, so every DAG is new."] };
  const project = await compileProject({ ...settings, dags, defaults });
  const here = (file: string): string =>
    settings.dags === settings.dagsFolder
      ? path.join(settings.dagsFolder, path.relative(project.folder, file))
      : settings.dags;
  const caveats = [];
  if (project.diagnostics.some(({ severity }) => severity === "error")) {
    caveats.push(
      "What is compared with has errors of its own. A DAG that does not compile there counts as added.",
    );
  }
  const isToday = (file: string): boolean =>
    isWithin(settings.dagsFolder, file) && !isWithin(project.folder, file) && existsSync(file);
  for (const file of new Set(project.files.flatMap(({ reads }) => reads.filter(isToday)))) {
    caveats.push(`Both sides read ${file} as it is now, so a change to it does not show.`);
  }
  return {
    dags: project.dags.map(({ dag, file, version }) => {
      const moved = withPathsFrom(settings.dagsFolder, dag);
      return { dag: moved, file: here(file), version: moved === dag ? version : versionOf(moved) };
    }),
    caveats,
  };
}

/** An absolute path into the DAG folder compiles to a relative one there, but stays absolute in a copy. */
function withPathsFrom(folder: string, dag: Dag): Dag {
  const json = JSON.stringify(dag);
  if (!json.includes(JSON.stringify(folder).slice(0, -1))) return dag;
  const relative = (file: string): string =>
    path.isAbsolute(file) && isWithin(folder, file) ? path.relative(folder, file) || "." : file;
  return JSON.parse(json, (key, value) => {
    if (key === "callable" && typeof value?.file === "string")
      return { ...value, file: relative(value.file) };
    return key === "searchPath" ? [...new Set(value.map(relative))] : value;
  });
}

function isWithin(folder: string, file: string): boolean {
  return path.join(file, path.sep).startsWith(path.join(folder, path.sep));
}
