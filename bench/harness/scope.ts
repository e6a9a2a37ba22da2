// Nothing that the benchmark starts or writes outlives the scope that it was made in.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const undoSteps: (() => void)[] = [];

/** `undo` is synchronous, so that it can also run as the benchmark exits. */
export function atScopeEnd(undo: () => void): void {
  undoSteps.push(undo);
}

function undoDownTo(depth: number): void {
  while (undoSteps.length > depth) undoSteps.pop()?.();
}

/** Scopes nest, and never run side by side. */
export async function inScope<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const depth = undoSteps.length;
  try {
    return await work(temporaryFolder());
  } finally {
    undoDownTo(depth);
  }
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(path.join(tmpdir(), "dagfleet-bench-"));
  atScopeEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function closeScopesOnExit(): void {
  process.on("exit", () => undoDownTo(0));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));
}
