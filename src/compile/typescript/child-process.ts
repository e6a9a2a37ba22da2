import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import type { Diagnostic, Position } from "../../model/diagnostic.js";
import { DEFAULT_LIMITS, pastLimit } from "../../model/limits.js";
import { LONGEST_TIMER_MS } from "../../model/time.js";
import type { Custody } from "../../runtime/process/custody.js";
import { readLines } from "../../runtime/process/lines.js";
import { exitOf, killGroups, withOffshoots } from "../../runtime/process/tree.js";
import { describeExit } from "../../runtime/protocol.js";
import type { Project } from "../project.js";
import { startOfFile } from "../yaml/index.js";
import type { Input } from "./inputs.js";
import { type Answer, type Assignment, PIPES, type Report, type RowsToJudge } from "./messages.js";

export const CHILD = fileURLToPath(
  new URL("../../../dist/compile/typescript/child/main.js", import.meta.url),
);

/** How long the sampler has to say where the child is stuck. */
const SAMPLE_MS = 2000;

/** The process that evaluates one DAG file, and what it has reported so far. */
export class Evaluator {
  readonly inputs: Input[] = [];
  readonly diagnostics: Diagnostic[] = [];
  isTracked = true;
  hasTimedOut = false;
  readonly #child: ChildProcess;
  #waitingAt: Position;
  #isOver = false;
  #timer: NodeJS.Timeout | undefined;
  #answer: (answer: Answer) => void = () => {};

  constructor(
    file: string,
    private readonly project: Project,
    private readonly custody: Custody,
  ) {
    const { folder, limits, env } = project;
    const assignment: Assignment = { file, folder, limits, scratch: custody.scratchPath() };
    this.#waitingAt = startOfFile(file);
    this.#child = spawn(process.execPath, [CHILD, JSON.stringify(assignment)], {
      env,
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: true,
    });
    if (this.#child.pid !== undefined) custody.enter(this.#child.pid);
    for (const pipe of this.#child.stdio ?? []) pipe?.on("error", () => {});
    this.#child.on("error", ({ message }) => this.#fail(`This file could not be evaluated: ${message}.`));
    if (this.#child.pid === undefined) return;
    readLines(this.#pipe("reports"), (line) => this.#take(line));
    readLines(this.#pipe("sampler"), (line) => this.#timeOut(JSON.parse(line) ?? undefined));
    this.#pipe("rows").resume();
    // On a busy machine, our own start must not use up a short limit.
    this.#allow(Math.max(limits.dag_file_seconds, DEFAULT_LIMITS.dag_file_seconds));
    this.#child.on("close", (code, signal) => {
      this.#fail(`The process that evaluates this file ${describeExit(exitOf(code, signal))}.`);
    });
  }

  /** The next answer, or `failed` once the time limit has passed. */
  async answer(): Promise<Answer> {
    if (this.#isOver) return { type: "failed" };
    return new Promise<Answer>((resolve) => {
      this.#answer = resolve;
    }).finally(() => clearTimeout(this.#timer));
  }

  judge(rows: RowsToJudge): Promise<Answer> {
    this.#pipe("rows").end(JSON.stringify(rows));
    this.#allow(this.project.limits.dag_file_seconds);
    return this.answer();
  }

  /** Resolves when it is dead, with whatever it started. */
  async end(): Promise<void> {
    this.#isOver = true;
    clearTimeout(this.#timer);
    const { pid } = this.#child;
    if (pid === undefined) return;
    await killGroups(this.isTracked ? new Set([pid]) : withOffshoots([pid]));
    this.custody.release(pid);
    for (const pipe of this.#child.stdio) pipe?.destroy();
  }

  #allow(seconds: number): void {
    const sample = (): void => {
      this.#pipe("sampler").write("\n");
      this.#timer = setTimeout(() => this.#timeOut(), SAMPLE_MS);
    };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(sample, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  }

  #pipe(name: keyof typeof PIPES): Socket {
    return this.#child.stdio.at(PIPES[name]) as Socket;
  }

  #take(line: string): void {
    if (this.#isOver) return;
    let report: Report;
    try {
      report = JSON.parse(line);
    } catch {
      this.#fail(`This file writes to file descriptor ${PIPES.reports}, which is dagfleet's.`);
      return;
    }
    if (report.type === "input") this.inputs.push(report.input);
    else if (report.type === "started") this.#allow(this.project.limits.dag_file_seconds);
    else if (report.type === "untracked") this.isTracked = false;
    else if (report.type === "waiting") this.#waitingAt = report.at;
    else if (report.type === "diagnostic") this.diagnostics.push(report.diagnostic);
    else {
      this.#isOver = report.type !== "evaluated";
      this.#answer(report);
    }
  }

  #timeOut(at = this.#waitingAt): void {
    if (this.#isOver) return;
    this.hasTimedOut = true;
    this.#waitingAt = at;
    const finding = "Evaluating this file took too many seconds";
    this.#fail(`${pastLimit(finding, "dag_file_seconds", this.project.limits)}. It had got to here.`);
  }

  #fail(message: string): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.diagnostics.push({ severity: "error", message, ...this.#waitingAt });
    this.#answer({ type: "failed" });
  }
}
