import { type Dirent, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../model/user-error.js";
import { readTextFile } from "../text-file.js";
import { type ReadContext, startOfFile } from "../yaml/index.js";
import {
  IGNORE_FILE,
  type IgnoreRule,
  type IgnoreSyntax,
  isIgnored,
  readIgnoreRules,
} from "./ignore-rules.js";

const NEVER_ENTERED = new Set(["node_modules", ".git", ".dagfleet", "__pycache__"]);
const VIRTUAL_ENVIRONMENT_MARKS = new Set(["pyvenv.cfg", "conda-meta"]);
const EMACS_LOCK = ".#";

export interface WalkOptions extends ReadContext {
  readonly syntax: IgnoreSyntax;
  readonly stateFolder?: string;
  /** Whether losing a file of this name would lose DAGs. */
  readonly holdsDags: (name: string) => boolean;
}

/** A walk over a DAG folder that follows links, and enters each real folder once. */
export class FolderWalk {
  readonly files: string[] = [];
  readonly folders: string[] = [];
  readonly #entered = new Set<string>();

  constructor(private readonly options: WalkOptions) {
    if (options.stateFolder !== undefined) this.#entered.add(realPathOf(options.stateFolder));
  }

  start(root: string): void {
    // The state may be kept in the DAG folder itself, which must be read all the same.
    this.#entered.delete(realPathOf(root));
    this.#enter(root, "", []);
  }

  /** The rules of the ignore file in `folder`, or undefined, and reported, when it cannot be read. */
  rulesIn(folder: string, scope: string): IgnoreRule[] | undefined {
    const { diagnostics, limits, syntax } = this.options;
    const file = join(folder, IGNORE_FILE);
    try {
      return readIgnoreRules({ file, scope, text: readTextFile(file, limits) }, syntax, diagnostics);
    } catch (error) {
      const message = `Cannot read this file: ${messageOf(error)}. Nothing is loaded from its folder.`;
      return diagnostics.error(startOfFile(file), message);
    }
  }

  #enter(folder: string, scope: string, inherited: readonly IgnoreRule[]): void {
    const real = realPathOf(folder);
    if (this.#entered.has(real)) return;
    this.#entered.add(real);
    const entries = this.#list(folder);
    if (scope && entries.some(({ name }) => VIRTUAL_ENVIRONMENT_MARKS.has(name))) return;
    this.folders.push(folder);
    const own = entries.some(({ name }) => name === IGNORE_FILE) ? this.rulesIn(folder, scope) : [];
    if (!own) return;
    const rules = [...inherited, ...own];

    for (const entry of entries) {
      if (NEVER_ENTERED.has(entry.name) || entry.name.startsWith(EMACS_LOCK)) continue;
      const path = join(folder, entry.name);
      const kind = kindOf(entry, path);
      const scoped = `${scope}${entry.name}${kind === "folder" ? "/" : ""}`;
      if (isIgnored(scoped, rules)) continue;
      if (kind === "folder") this.#enter(path, scoped, rules);
      else if (kind === "file") this.files.push(path);
      else if (!isIgnored(`${scoped}/`, rules)) this.#reportBrokenLink(path, entry.name);
    }
  }

  #list(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      const cause =
        (error as NodeJS.ErrnoException).code === "EACCES" ? "permission is denied" : messageOf(error);
      const hint = `Make it readable, or list it in ${IGNORE_FILE}.`;
      return (
        this.options.diagnostics.error(startOfFile(folder), `Cannot read this folder: ${cause}.`, { hint }) ??
        []
      );
    }
  }

  #reportBrokenLink(path: string, name: string): void {
    const { diagnostics, holdsDags } = this.options;
    const hint = `Mend or remove it, or list it in ${IGNORE_FILE}.`;
    const message = `This link leads nowhere${targetOf(path)}.`;
    diagnostics[holdsDags(name) ? "error" : "warning"](startOfFile(path), message, { hint });
  }
}

function kindOf(entry: Dirent, path: string): "folder" | "file" | "broken link" {
  try {
    return (entry.isSymbolicLink() ? statSync(path) : entry).isDirectory() ? "folder" : "file";
  } catch {
    return "broken link";
  }
}

function targetOf(link: string): string {
  try {
    return `: it points to ${readlinkSync(link)}`;
  } catch {
    return "";
  }
}

function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}
