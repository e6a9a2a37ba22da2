import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostic } from "../../model/diagnostic.js";
import { stampOf } from "../../runtime/stamps.js";
import type { Project } from "../project.js";
import { CHILD } from "./child-process.js";
import { digest, type Input, isUnchanged } from "./inputs.js";
import type { Definition, Verdict } from "./messages.js";

/** All that came of running a DAG file. */
export interface Evaluation {
  readonly inputs: readonly Input[];
  readonly diagnostics: readonly Diagnostic[];
  /** Absent when the whole file is at fault. */
  readonly definitions?: readonly Definition[];
  /** For each definition, by the digest of each row. */
  readonly verdicts?: readonly Readonly<Record<string, Verdict>>[];
  /** When to try again, even though nothing has changed. */
  readonly expires?: number;
}

/** The last evaluation of a file, if nothing that it read has changed. */
export function cachedEvaluation(file: string, project: Project): Evaluation | undefined {
  try {
    const saved: { setting: string; evaluation: Evaluation } = JSON.parse(
      readFileSync(cacheFile(file, project), "utf8"),
    );
    const { inputs, expires = Number.POSITIVE_INFINITY } = saved.evaluation;
    const holds = saved.setting === settingOf(project) && Date.now() < expires;
    return holds && inputs.every((input) => isUnchanged(input, project.env)) ? saved.evaluation : undefined;
  } catch {
    return undefined;
  }
}

export function cacheEvaluation(file: string, project: Project, evaluation: Evaluation): void {
  const path = cacheFile(file, project);
  const draft = `${path}.${randomUUID()}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, JSON.stringify({ setting: settingOf(project), evaluation }), { mode: 0o600 });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // A state folder that cannot be written costs only time.
  }
}

function cacheFile(file: string, { home }: Project): string {
  return join(home, "evaluations", `${digest(file)}.json`);
}

/** What every evaluation depends on: this copy of dagfleet among it. */
function settingOf({ folder, limits }: Project): string {
  return digest(JSON.stringify([folder, limits, process.version, CHILD, stampOf(CHILD)]));
}
