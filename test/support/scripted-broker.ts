// Puts a real broker and two workers between a `ScriptedEngine` and the executor that its test works by hand.
import { setTimeout as sleep } from "node:timers/promises";
import { brokerAddress } from "../../src/execute/broker/address.js";
import { BrokerExecutor } from "../../src/execute/broker/broker-executor.js";
import { BrokerWorker } from "../../src/execute/broker/broker-worker.js";
import { identityOf } from "../../src/execute/broker/held-attempt.js";
import { brokerOf } from "../../src/project/broker.js";

export class ScriptedBroker {
  private workers = [];
  /** By `identityOf`: what has reached a worker, and how to end it. */
  private arrived = new Map();
  /** In the engine's order, in which the script gets them. */
  private sent = [];
  /** Tokens of which the engine is about to hear. */
  private awaited = new Set();
  private attempts = new Map();
  private script;
  private offers = 0;
  private hasMoved = false;

  private constructor(private broker) {}

  /** The two workers share `slots` between them. */
  static async start(url, store, slots) {
    const warn = (message) => console.warn(message);
    const rig = new ScriptedBroker(brokerOf(brokerAddress(url), store, warn));
    const options = {
      broker: rig.broker,
      queues: ["default"],
      quickMs: 0,
      isAlive: (id) => store.isHeld(id),
    };
    rig.workers = await Promise.all(
      [Math.ceil, Math.floor].map((round) =>
        BrokerWorker.start(rig.handWorker(), { ...options, slots: round(slots / 2) }),
      ),
    );
    return rig;
  }

  createExecutor(listener, engineId, createScript) {
    const onWorker = (token) => this.arrived.get(identityOf(this.attempts.get(token)));
    this.script = createScript({
      started: (token) => {
        this.awaited.add(`start of ${token}`);
        onWorker(token).listener.started();
      },
      askFor: (token) => onWorker(token).listener.ask,
      finished: (token, outcome) => {
        this.awaited.add(token);
        onWorker(token).end(outcome);
      },
    });
    this.offers = 0;
    const executor = new BrokerExecutor(this.broker, engineId, {
      ...listener,
      started: (token) => {
        this.awaited.delete(`start of ${token}`);
        this.hasMoved = true;
        listener.started(token);
      },
      finished: (token, outcome) => {
        this.awaited.delete(token);
        this.hasMoved = true;
        listener.finished(token, outcome);
      },
      offered: (offers) => {
        this.offers = offers.length;
        this.hasMoved = true;
        listener.offered(offers);
      },
    });
    const alongside = (name, spy) => {
      const real = executor[name].bind(executor);
      executor[name] = (...args) => {
        spy(...args);
        return real(...args);
      };
    };
    alongside("openRun", this.script.openRun);
    alongside("start", (attempts) => this.sent.push(...attempts));
    alongside("cancel", (token) => this.awaited.add(token));
    alongside("inherit", (_, attempts) => attempts.map(({ token }) => this.awaited.add(token)));
    // A scripted crash takes the tasks with it.
    alongside("stop", () => {
      this.script.stop();
      for (const { end } of this.arrived.values()) end({ kind: "lost" });
    });
    return executor;
  }

  /** Resolves to whether anything has arrived since it was last asked. */
  async settle() {
    const isQuiet = () => this.offers === 2 && this.sent.length + this.awaited.size === 0;
    while (!isQuiet()) await sleep(1);
    const { hasMoved } = this;
    this.hasMoved = false;
    return hasMoved;
  }

  stop() {
    return Promise.all(this.workers.map((worker) => worker.stop()));
  }

  private handWorker() {
    const identities = new Map();
    return {
      queued: 0,
      openRun() {},
      closeRun() {},
      async stop() {},
      cancel: (token) => {
        const arrival = this.arrived.get(identities.get(token));
        if (arrival) this.script.cancel(arrival.token);
      },
      carryOut: (attempt, listener) =>
        new Promise((resolve) => {
          const identity = identityOf(attempt);
          identities.set(attempt.token, identity);
          const end = (outcome) => {
            this.arrived.delete(identity);
            resolve(outcome);
          };
          this.arrived.set(identity, { attempt, listener, end });
          this.release();
        }),
    };
  }

  private release() {
    while (this.sent.length > 0 && this.arrived.has(identityOf(this.sent[0]))) {
      const { token, ...sent } = this.sent.shift();
      const arrival = Object.assign(this.arrived.get(identityOf(sent)), { token });
      this.attempts.set(token, arrival.attempt);
      this.hasMoved = true;
      this.script.start([{ ...arrival.attempt, token }]);
    }
  }
}
