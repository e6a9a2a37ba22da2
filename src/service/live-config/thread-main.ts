import { parentPort, workerData } from "node:worker_threads";
import { TableDesk } from "../row-editing/table-desk.js";
import type { DagSummary } from "./deployed.js";
import { tidier } from "./tidying.js";
import { Workshop } from "./workshop.js";

const workshop = new Workshop(workerData);
const desk = new TableDesk(workshop);
const tidyLater = tidier();

const calls = {
  update: (changed: readonly DagSummary[]) => workshop.deployed.update(changed),
  look: workshop.look.bind(workshop),
  judge: workshop.judge.bind(workshop),
  take: workshop.take.bind(workshop),
  describeTable: desk.describe.bind(desk),
  proposeEdit: desk.propose.bind(desk),
  saveEdit: desk.save.bind(desk),
};

export type Calls = typeof calls;
export type Reply = { readonly result: unknown } | { readonly error: unknown };

// One at a time, and answered in order.
let last = Promise.resolve();
parentPort?.on("message", ([name, args]: [keyof Calls, unknown[]]) => {
  last = last.then(async () => {
    try {
      const result = await (calls[name] as (...args: unknown[]) => unknown)(...args);
      parentPort?.postMessage({ result } satisfies Reply);
    } catch (error) {
      parentPort?.postMessage({ error } satisfies Reply);
    }
    tidyLater();
  });
});
