// Random DAGs, a script of what each of their tasks does, and a plain reading of what should come of it.
import { createHash } from "node:crypto";
import fc from "fast-check";
import { dag, expandOver, lanes, output, range, task } from "../support/model-dags.js";

/** The rules that start a task early, such as `one_success`, depend on finishing order by design. */
const RULES = {
  all_success: ({ bad, skip }) => (bad ? "upstream_failed" : skip ? "skipped" : "run"),
  all_failed: ({ good, skip }) => (good || skip ? "skipped" : "run"),
  all_done: () => "run",
  all_done_setup_success: () => "run",
  all_done_min_one_success: ({ good, skip }) => (skip ? "skipped" : good ? "run" : "upstream_failed"),
  all_skipped: ({ good, bad }) => (good || bad ? "skipped" : "run"),
  none_failed: ({ bad }) => (bad ? "upstream_failed" : "run"),
  none_failed_min_one_success: ({ good, bad }) => (bad ? "upstream_failed" : good ? "run" : "skipped"),
  none_skipped: ({ skip }) => (skip ? "skipped" : "run"),
};

const rule = fc.oneof(
  fc.constantFrom("all_success", "all_done", "none_failed"),
  fc.constantFrom(...Object.keys(RULES)),
);
const limit = fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined });

function nodeSpecs(depth) {
  const kinds = [
    "call",
    "call",
    "call",
    "mapped",
    "branch",
    "short_circuit",
    ...(depth < 2 ? ["lanes", "lanes"] : []),
  ];
  return fc.array(
    fc.record({
      kind: fc.constantFrom(...kinds),
      after: fc.array(fc.nat(), { maxLength: 3 }),
      triggerRule: rule,
      retries: fc.option(fc.integer({ min: 1, max: 2 }), { nil: undefined }),
      priority: fc.integer({ min: 1, max: 3 }),
      poolSlots: fc.option(fc.integer({ min: 1, max: 2 }), { nil: undefined, freq: 2 }),
      maxActivePerDag: limit,
      maxActivePerRun: limit,
      maxActive: fc.integer({ min: 1, max: 3 }),
      tolerated: fc.nat(1),
      inner: depth < 2 ? nodeSpecs(depth + 1) : fc.constant([]),
    }),
    { minLength: 1, maxLength: depth === 0 ? 6 : 3 },
  );
}

function build(specs, inLanes?) {
  const ids = specs.map((_, index) => `${inLanes ?? "n"}_${index}`);
  return specs.flatMap((spec, index) => {
    const { kind, triggerRule, retries, priority, poolSlots, maxActivePerDag, maxActivePerRun } = spec;
    const id = ids[index];
    const upstream = [...new Set(index === 0 ? [] : spec.after.map((pick) => ids[pick % index]))];
    const settings = {
      inLanes,
      triggerRule,
      retries,
      retryDelaySeconds: 5,
      priority,
      maxActivePerDag,
      maxActivePerRun,
    };
    if (poolSlots) Object.assign(settings, { pool: "shared", poolSlots });
    if (kind !== "mapped" && kind !== "lanes") return [task(id, upstream, { ...settings, operator: kind })];
    const source = task(`${id}_list`, [], { inLanes, retries });
    if (kind === "mapped")
      return [source, task(id, [...upstream, source.id], { ...settings, ...expandOver(output(source.id)) })];
    const rules = {
      inLanes,
      triggerRule,
      as: id,
      maxActive: spec.maxActive,
      tolerateFailures: { count: spec.tolerated },
    };
    return [source, lanes(id, [...upstream, source.id], output(source.id), rules), ...build(spec.inner, id)];
  });
}

export const randomDag = fc
  .record({
    specs: nodeSpecs(0),
    maxActiveTasks: fc.integer({ min: 1, max: 6 }),
    maxActiveRuns: fc.integer({ min: 1, max: 2 }),
  })
  .map(({ specs, ...limits }) => dag("random", build(specs), limits));

/** What a task does depends only on the seed, on which task it is, and on its lane and item. */
export function fateOf(seed, definition, { id, operator }, lane, item) {
  const who = `${id}@${lane ?? ""}:${item ?? ""}`;
  const [luck, size, choice] = createHash("sha1").update(`${seed}${who}`).digest();
  const children = [...definition.tasks, ...definition.laneGroups].filter(({ upstream }) =>
    upstream.includes(id),
  );
  return {
    failures: luck < 20 ? Infinity : luck < 60 ? 1 : 0,
    skips: luck > 235,
    result: id.endsWith("_list") ? range(size % 4).map((index) => `r${index}`) : who,
    follow:
      operator === "branch"
        ? children.filter((_, index) => (choice >> index) & 1).map((child) => child.id)
        : undefined,
    stops: operator === "short_circuit" && choice < 100,
  };
}

/** The final state and result of every instance that a run should have, by name, worked out one node at a time. */
export function expectedRun(definition, fate) {
  const expected = {};
  const isBad = (state) => state === "failed" || state === "upstream_failed";

  function runScope(scope, lane) {
    const nodes = [...definition.tasks, ...definition.laneGroups].filter((node) => node.inLanes === scope);
    const descendants = (id) =>
      nodes
        .filter(({ upstream }) => upstream.includes(id))
        .flatMap((node) => [node.id, ...descendants(node.id)]);
    const name = (id) => (lane === undefined ? id : `${id}[${lane}]`);
    const ruledOut = new Set();
    const ended = new Map();

    function runTask(node, item?) {
      const { failures, skips, result, follow, stops } = fate(node, lane, item);
      if (failures > (node.retries ?? 0)) return { state: "failed" };
      if (skips) return { state: "skipped" };
      if (stops) for (const id of descendants(node.id)) ruledOut.add(id);
      if (follow) {
        const followed = follow.flatMap((id) => [id, ...descendants(id)]);
        for (const child of nodes)
          if (child.upstream.includes(node.id) && !followed.includes(child.id)) ruledOut.add(child.id);
      }
      return { state: "success", result };
    }

    function verdictOf(node, states) {
      if (ruledOut.has(node.id)) return "skipped";
      const seen = {
        good: states.includes("success"),
        bad: states.some(isBad),
        skip: states.includes("skipped"),
      };
      const verdict = states.length === 0 ? "run" : RULES[node.triggerRule](seen);
      const source = expected[name(`${node.id}_list`)];
      if (verdict !== "run" || !source || source.state === "success") return verdict;
      return isBad(source.state) ? "upstream_failed" : "skipped";
    }

    function evaluate(node) {
      const verdict = verdictOf(
        node,
        node.upstream.flatMap((id) => statesOf(nodes.find((each) => each.id === id))),
      );
      const items = expected[name(`${node.id}_list`)]?.result;
      if ("rows" in node) {
        if (verdict !== "run") return [verdict];
        const states = items.map((row) => runScope(node.id, lane === undefined ? row : `${lane}/${row}`));
        return [
          states.filter((state) => state === "failed").length > node.tolerateFailures.count
            ? "failed"
            : "success",
        ];
      }
      if (verdict !== "run" || (node.expansion && items.length === 0)) {
        expected[name(node.id)] = { state: verdict === "run" ? "skipped" : verdict };
      } else if (node.expansion) {
        return items.map((item, position) => {
          const itemName = lane === undefined ? `${node.id}[${position}]` : `${name(node.id)}#${position}`;
          expected[itemName] = runTask(node, item);
          return expected[itemName].state;
        });
      } else expected[name(node.id)] = runTask(node);
      return [expected[name(node.id)].state];
    }

    function statesOf(node) {
      if (!ended.has(node.id)) ended.set(node.id, evaluate(node));
      return ended.get(node.id);
    }

    const leaves = nodes.filter(({ id }) => descendants(id).length === 0).flatMap(statesOf);
    const groupFailed = nodes.some((node) => "rows" in node && isBad(statesOf(node)[0]));
    return groupFailed || leaves.some(isBad) ? "failed" : "success";
  }

  return { state: runScope(undefined, undefined), tasks: expected };
}
