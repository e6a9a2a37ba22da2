/** The output folder, which may also hold files that are not ours. */
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { messageOf, UserError } from "../model/user-error.js";
import type { ExportedFile, ExportedFiles } from "./options.js";

/** Lists the files that we wrote, one a line, so that a new row adds one line. */
const MANIFEST = ".dagfleet-export";
const HEADING = '# The files that "dagfleet export airflow" wrote here. It changes and deletes no others.';

/** Paths below the folder, sorted. */
export interface Changes {
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
}

export function changesIn(folder: string, files: ExportedFiles): Changes {
  const ours = writtenBefore(folder);
  const [added, changed]: [string[], string[]] = [[], []];
  for (const [name, { content, isExecutable = false }] of withManifest(files)) {
    const found = statOf(folder, name);
    if (!found) added.push(name);
    else if (!found.isFile() || !readFileSync(path.join(folder, name)).equals(Buffer.from(content))) {
      if (!found.isFile() || !ours.has(name))
        throw new UserError(
          `${path.join(folder, name)} is in the way, and no export wrote it. Move it, or choose another --out.`,
        );
      changed.push(name);
    } else if (isExecutable && (found.mode & 0o100) === 0) changed.push(name);
  }
  const removed = [...ours].filter(
    (name) => name !== MANIFEST && !files.has(name) && statOf(folder, name)?.isFile(),
  );
  return { added: added.sort(), changed: changed.sort(), removed: removed.sort() };
}

/** All is written aside first, and then moved in. If that fails, every move is undone. */
export function writeExport(
  folder: string,
  files: ExportedFiles,
  { added, changed, removed }: Changes,
): void {
  if (added.length + changed.length + removed.length === 0) return;
  const all = withManifest(files);
  const undo: (() => void)[] = [];
  const makeFolder = (made: string): void => {
    const first = mkdirSync(made, { recursive: true });
    if (first) undo.push(() => rmSync(first, { recursive: true }));
  };
  const move = (from: string, to: string): void => {
    makeFolder(path.dirname(to));
    renameSync(from, to);
    undo.push(() => renameSync(to, from));
  };
  let aside: string | undefined;
  try {
    makeFolder(folder);
    aside = mkdtempSync(path.join(folder, ".dagfleet-"));
    const drafts = aside;
    // The manifest goes first, so that an export that is killed leaves no file of ours unlisted. DAGs follow their code.
    const rank = (name: string): number => (name === MANIFEST ? 0 : name.includes("/") ? 1 : 2);
    const written = [...added, ...changed].sort((one, other) => rank(one) - rank(other));
    written.forEach((name, index) => {
      const { content, isExecutable } = all.get(name) as ExportedFile;
      writeFileSync(path.join(drafts, `new-${index}`), content, { mode: isExecutable ? 0o777 : 0o666 });
    });
    for (const [index, name] of removed.entries())
      move(path.join(folder, name), path.join(drafts, `removed-${index}`));
    const isReplaced = new Set(changed);
    written.forEach((name, index) => {
      if (isReplaced.has(name)) move(path.join(folder, name), path.join(drafts, `old-${index}`));
      move(path.join(drafts, `new-${index}`), path.join(folder, name));
    });
  } catch (error) {
    for (const step of undo.reverse()) step();
    if (aside) rmSync(aside, { recursive: true, force: true });
    throw new UserError(`Cannot write to ${folder}, which is left as it was: ${messageOf(error)}`);
  }
  rmSync(aside, { recursive: true });
  for (const name of removed) removeEmptyFolders(folder, name);
}

function withManifest(files: ExportedFiles): ExportedFiles {
  return new Map([
    ...files,
    [MANIFEST, { content: `${[HEADING, ...[...files.keys()].sort()].join("\n")}\n` }],
  ]);
}

function writtenBefore(folder: string): Set<string> {
  if (!statOf(folder, MANIFEST)?.isFile()) return new Set();
  const lines = readFileSync(path.join(folder, MANIFEST), "utf8").split(/\r?\n/);
  // The list may have been edited, and must not lead out of the folder.
  const isBelow = (name: string): boolean => name.split("/").every((part) => !/^\.{0,2}$/.test(part));
  return new Set([MANIFEST, ...lines.filter((line) => !line.startsWith("#") && isBelow(line))]);
}

function statOf(folder: string, name: string): Stats | undefined {
  try {
    return lstatSync(path.join(folder, name), { throwIfNoEntry: false });
  } catch (error) {
    throw new UserError(`Cannot use ${folder} for the export: ${messageOf(error)}`);
  }
}

function removeEmptyFolders(folder: string, name: string): void {
  try {
    for (let inner = path.dirname(name); inner !== "."; inner = path.dirname(inner))
      rmdirSync(path.join(folder, inner));
  } catch {
    // It holds something else.
  }
}
