import type { Dispatcher, Turn } from "../core/dispatch/dispatcher.js";
import type { Instance } from "../core/run/instance.js";
import type { Executor } from "../execute/executor.js";
import type { Attempt, Outcome } from "../model/attempt.js";
import { attemptOf } from "./attempts.js";
import type { LiveRun } from "./live-run.js";
import type { Timers } from "./timers.js";

/** How long after its start a task is taken to have made the request that its rate limit counts. */
const REQUEST_GRACE_MS = 1000;

/** An attempt that has been given a turn and has not yet finished. */
export interface Flight {
  readonly token: number;
  readonly run: LiveRun;
  readonly turn: Turn;
  /** Absent once the run no longer wants the result. */
  instance: Instance | undefined;
}

/** The attempts under way. Each holds its limits until its process is known to be done, wanted or not. */
export class Flights {
  private readonly byToken = new Map<number, Flight>();
  private nextToken = 1;
  private readonly inherited: Flight[] = [];

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly executor: Executor,
    private readonly timers: Timers,
  ) {}

  get size(): number {
    return this.byToken.size;
  }

  newToken(): number {
    return this.nextToken++;
  }

  find(token: number): Flight | undefined {
    return this.byToken.get(token);
  }

  /** Begins the try. The attempt must not be started before that is on disk. */
  board(run: LiveRun, turn: Turn): Attempt {
    const { token } = this.add(run, turn);
    turn.instance.begin();
    return attemptOf(turn.instance, run.record.id, token, turn.worker);
  }

  started(token: number, now: number): void {
    const turn = this.byToken.get(token)?.turn;
    const time = now + REQUEST_GRACE_MS;
    if (turn) this.timers.add(time, () => this.dispatcher.spendPermit(turn, time));
  }

  /** Returns the flight that has ended. A token that is not in flight is refused. */
  land(token: number, outcome: Outcome, now: number): Flight | undefined {
    const flight = this.byToken.get(token);
    if (!flight) return undefined;
    this.byToken.delete(token);
    flight.run.flights.delete(flight);
    this.dispatcher.release(flight.turn, now);
    if (outcome.kind === "postponed" && outcome.why === "slow_down") {
      this.dispatcher.pause(flight.turn, now + outcome.seconds * 1000);
    }
    flight.instance?.finish(outcome);
    return flight;
  }

  /** Gives a running attempt to the instance that now stands for its task. Remote ones may be another engine's. */
  adopt(run: LiveRun, instance: Instance): boolean {
    const { taskId, mapIndex, tries } = instance.record;
    for (const flight of run.flights) {
      const { record } = flight.turn.instance;
      if (record.taskId !== taskId || record.mapIndex !== mapIndex || record.tries !== tries) continue;
      flight.instance = instance;
      return true;
    }
    if (!this.executor.remote) return false;
    this.inherited.push(this.add(run, this.dispatcher.seizeTurn(run.share, instance)));
    return true;
  }

  /** Has the executor look for the attempts that were adopted from other engines. */
  seekInherited(): void {
    const flights = this.inherited.splice(0);
    for (const former of new Set(flights.map(({ run }) => run.formerOwner))) {
      const attempts = flights
        .filter(({ run }) => run.formerOwner === former)
        .map(({ run, turn, token }) => attemptOf(turn.instance, run.record.id, token));
      this.executor.remote?.inherit(former, attempts);
    }
    for (const { token, instance } of flights) if (!instance) this.executor.cancel(token);
  }

  /** Cuts the run's attempts loose. Those that are not adopted again should be cancelled. */
  disown(run: LiveRun): void {
    for (const flight of run.flights) flight.instance = undefined;
  }

  cancelDisowned(run: LiveRun): void {
    for (const flight of run.flights) if (!flight.instance) this.executor.cancel(flight.token);
  }

  private add(run: LiveRun, turn: Turn): Flight {
    const flight = { token: this.newToken(), run, turn, instance: turn.instance };
    this.byToken.set(flight.token, flight);
    run.flights.add(flight);
    return flight;
  }
}
