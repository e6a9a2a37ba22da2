import type { Instance } from "../core/run/instance.js";
import type { Ask, Queries } from "../model/attempt.js";
import type { RunRecord } from "../model/records.js";
import type { EngineOptions } from "./options.js";
import type { OtherRuns } from "./other-runs.js";
import { NO_OUTPUT, OutputReader } from "./outputs.js";

type Handlers = {
  [Kind in keyof Queries]: (query: Queries[Kind]["ask"]) => Promise<Queries[Kind]["answer"]>;
};

/** Answers what a running task asks, from where it stands in its run. */
export function answersFor(
  { store, inFiles }: Pick<EngineOptions, "store" | "inFiles">,
  otherRuns: OtherRuns,
  run: RunRecord,
  { node, record }: Pick<Instance, "node" | "record">,
): Ask {
  const reader = new OutputReader(store, run.serial, node.frame);
  const find = (name: string) => node.frame.run.graph.find(name, node.vertex.task);
  const handlers: Handlers = {
    async output({ task, ...query }) {
      const target = find(task);
      return target && "task" in target ? reader.output(target, query) : NO_OUTPUT;
    },
    async lanes({ group, cursor }) {
      const target = find(group);
      return target && "lanes" in target ? reader.lanes(target, cursor) : { many: true, items: [] };
    },
    triggerRun: (query) => otherRuns.trigger(query, { run, record }),
    runStates: (query) => otherRuns.states(query),
    getConnection: async ({ id }) => ({
      text: inFiles?.("connections", id) ?? (await store.connections.get(id)),
    }),
    encrypt: async ({ text }) => ({ text: store.cipher.encrypt(text, `an output of ${run.id}`) }),
    decrypt: async ({ text }) => ({
      text: store.cipher.decryptUnderEitherKey(text, `an output of ${run.id}`),
    }),
    getVariable: async ({ name }) => ({
      value: inFiles?.("variables", name) ?? (await store.variables.get(name)),
    }),
    async setVariable({ name, value }) {
      await (value === undefined ? store.variables.delete(name) : store.variables.set(name, value));
      return {};
    },
  };
  return (kind, query) => handlers[kind](query);
}
