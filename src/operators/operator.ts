import type { Callable } from "../model/arg.js";
import type { Ask, Attempt, RunInfo, Steering } from "../model/attempt.js";
import type { Connection } from "../model/connection.js";
import type { Task } from "../model/dag.js";
import type { Limits } from "../model/limits.js";
import type { Value } from "../model/value.js";
import type { Resolved, Result, Returned, Use } from "../runtime/protocol.js";
import type { Command, CommandResult } from "../runtime/shell.js";
import type { CallResult } from "../runtime/watcher.js";
import type { ClientRequests } from "./clients/client.js";
import type { OperatorSignature } from "./signature.js";

export interface Operator extends OperatorSignature {
  /** A value of a command that ends in one of these is the name of a template file. */
  readonly commandFiles?: readonly string[];
  /** For an operator that takes SQL: the connection whose dialect that is in. */
  connectionId?(args: Work["args"]): string;
  /** Runs inside a worker. A `UserError` that it throws fails the try. */
  execute(work: Work): Promise<Verdict>;
}

/** One attempt, as its operator sees it. */
export interface Work {
  readonly run: RunInfo;
  readonly task: Task;
  readonly attempt: Attempt;
  readonly limits: Limits;
  /** Rendered, and with every reference filled in. */
  readonly args: Readonly<Record<string, Resolved>>;
  /** The variables that tell a command which task it is. */
  readonly env: Readonly<Record<string, string>>;
  readonly hasTimedOut: boolean;
  /** Adds a line of dagfleet's own to the log. */
  note(text: string): void;
  /** Calls the task's function. For a poke, `again` decides whether the same process calls it once more. */
  call(use: Use, again?: (result: Result) => Promise<boolean>): Promise<CallResult>;
  /** Calls a function that one of the arguments names, and gives its result. Throws if it does not return. */
  callHook(callable: Callable, args: readonly Resolved[], use?: "hook" | "test"): Promise<Value>;
  /** Has a Node runner make a query or a request. */
  callClient<Name extends keyof ClientRequests>(
    name: Name,
    request: ClientRequests[Name],
  ): Promise<CallResult>;
  connection(id: string): Promise<Connection | undefined>;
  holdsSecret(value: Value): boolean;
  readonly ask: Ask;
  push(key: string, value: Value): void;
  /** Runs a command, whose output goes to the log by way of `filter`. */
  command(command: Command, filter?: (output: Buffer) => Buffer): Promise<CommandResult>;
  /** Renders a command that the task's function returned. */
  renderCommand(text: string): Promise<string>;
  /** Says whether the time passed, which it does not when the attempt is stopped. */
  wait(seconds: number): Promise<boolean>;
}

export type Verdict = Success | Exclude<CallResult, Returned>;

export interface Success extends Pick<Returned, "returnsMapping" | "added"> {
  readonly kind: "success";
  readonly value?: Value;
  readonly steering?: Steering;
}
