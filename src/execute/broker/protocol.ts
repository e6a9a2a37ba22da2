/**
 * What engines and workers say to each other through the broker.
 *
 * Work and results travel as BullMQ jobs, to one queue for each process. Everyone also broadcasts a beat each
 * second, which holds no work and need not last. An engine and a worker have a session once the beats of each
 * name it. Either may end it, and accepts nothing more of it then.
 *
 * Time is counted in a process's own beats that came back to it, so a pause of the process or of the broker
 * is never blamed on a peer.
 */
import type { Attempt, Outcome, Queries, RunInfo } from "../../model/attempt.js";
import type { WorkerStatus } from "../../model/worker-status.js";

export const BEAT_MS = 1000;
/** A worker that has not heard itself for this long kills what it runs: it is about to be given up on. */
export const OUT_OF_TOUCH_BEATS = 8;
export const GIVE_UP_BEATS = 10;
/** How long a worker keeps the attempts of an engine that has gone, for its successor. */
export const KEEP_ORPHANS_BEATS = 60;

export const SAME_KEY = "Give every server and worker of one database the same DAGFLEET_SECRET_KEY.";

/** By the peer's id: the session, and how many letters of it have been read. */
export type Sessions = Readonly<Record<string, { readonly session: string; readonly read: number }>>;

export interface EngineBeat {
  readonly of: "engine";
  readonly sessions: Sessions;
  /** Each attempt that the store shows as running for this engine, if it ever started, is on one of those workers. */
  readonly isAccountedFor: boolean;
  /** Its last, and it leaves nothing for a successor. */
  readonly isDone: boolean;
}

export interface WorkerBeat extends Omit<WorkerStatus, "id"> {
  readonly of: "worker";
  readonly sessions: Sessions;
  /** Sessions that it has ended, and that an engine still names. */
  readonly refused: readonly string[];
  /** Its last. */
  readonly isLeaving: boolean;
}

export type Beat = EngineBeat | WorkerBeat;

/** The messages of one turn of the sender's event loop. */
export interface Letter<Message = unknown> {
  readonly session: string;
  /** Counts from 1 in each direction. */
  readonly number: number;
  readonly read: number;
  readonly messages: readonly Message[];
}

export type Reply = { readonly value: unknown } | { readonly error: string };
export type Query = readonly [kind: keyof Queries, query: Queries[keyof Queries]["ask"]];

export type ToWorker =
  | readonly ["open", RunInfo]
  | readonly ["close", runId: string]
  | readonly ["start", Attempt]
  | readonly ["cancel", token: number]
  | readonly ["answer", question: number, Reply]
  /** The results are in the store, so the worker may forget them. */
  | readonly ["recorded", tokens: readonly number[]]
  /** The sender has taken these attempts over from `former`, and asks for those that the worker holds. */
  | readonly ["inherit", search: number, former: string | null, readonly Attempt[]];

export type ToEngine =
  /** The slots that other engines' attempts leave. */
  | readonly ["room", slots: number]
  | readonly ["started", token: number]
  | readonly ["finished", token: number, Outcome]
  | readonly ["ask", token: number, question: number, ...Query]
  /** `others` are all the former engine's workers. Null unless this one knows them, and has forgotten nothing. */
  | readonly ["holding", search: number, tokens: readonly number[], others: readonly string[] | null];
