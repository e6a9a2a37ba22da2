/** Gives a file and a line to each way in which the user's code can misbehave. */
import { inspect } from "node:util";
import type { Position } from "../../../model/diagnostic.js";
import { UserError } from "../../../model/user-error.js";
import type { Places } from "./places.js";
import { failAt, report, reportAt } from "./report.js";

const MOST_PRINTS_SHOWN = 10;
const LONGEST_SHOWN = 300;
const DEEP = 50;

export class Mishaps {
  #waitingAt: Position;
  readonly #prints = new Set<string>();

  constructor(
    private readonly places: Places,
    start: Position,
  ) {
    this.#waitingAt = start;
  }

  watch(): void {
    process.on("uncaughtException", (thrown) => this.fail(thrown));
    process.on("unhandledRejection", (thrown) => this.fail(thrown));
    process.on("beforeExit", () => failAt(this.#waitingAt, "This waits for something that will never come."));
    process.exit = () => failAt(this.#here(), "process.exit() is called while this file is evaluated.");
    for (const stream of [process.stdout, process.stderr]) {
      stream.write = (output: unknown, ...rest: unknown[]): boolean => {
        this.#notePrint(String(output));
        const done = rest.at(-1);
        if (typeof done === "function") process.nextTick(done);
        return true;
      };
    }
  }

  /** The compiler must know beforehand, since a process that hangs or dies cannot tell it. */
  readonly beforeWait = (depth: number): void => {
    const [at] = this.places.onStack(depth);
    if (!at || (at.file === this.#waitingAt.file && at.line === this.#waitingAt.line)) return;
    this.#waitingAt = at;
    report({ type: "waiting", at });
  };

  fail(thrown: unknown): never {
    return failAt(this.places.ofThrown(thrown) ?? this.#waitingAt, describeThrown(thrown));
  }

  #here(): Position {
    return this.places.onStack(DEEP)[0] ?? this.#waitingAt;
  }

  #notePrint(output: string): void {
    if (this.#prints.size >= MOST_PRINTS_SHOWN) return;
    const [at] = this.places.onStack(DEEP);
    if (!at || this.#prints.has(`${at.file}:${at.line}`)) return;
    this.#prints.add(`${at.file}:${at.line}`);
    const hint = "This code runs when the DAG is compiled. What belongs to a run goes in a task's function.";
    reportAt(at, "warning", `This prints ${JSON.stringify(shorten(output.trim()))}.`, { hint });
  }
}

export function describeThrown(thrown: unknown): string {
  if (thrown instanceof UserError) return `${shorten(thrown.message).replace(/\.$/, "")}.`;
  return shorten(
    thrown instanceof Error ? `${thrown.name}: ${thrown.message}` : `${inspect(thrown)} is thrown.`,
  );
}

function shorten(text: string): string {
  const line = text.slice(0, LONGEST_SHOWN).replace(/[\p{Cc}\s]+/gu, " ");
  return text.length > LONGEST_SHOWN ? `${line}…` : line;
}
