import { isObjectSpelling } from "./dag-factory/wrappers.js";
import type { Diagnostics } from "./diagnostics.js";
import { DAG_VOCABULARY, SETTING_VOCABULARY } from "./keys/vocabularies.js";
import type { Pass } from "./scope.js";
import { childOf, type Entry, entryOf, type Mapping, type Node } from "./yaml/index.js";

type Combine = (under: Entry, over: Entry) => Node;

const CHOOSES_WORK = /^(operator|decorator|run|call)$/i;

/** One layer of a DAG's config with its keys under their own names, so that layers line up. */
export function respellLayer(layer: Mapping, diagnostics: Diagnostics): Mapping {
  const respelt = DAG_VOCABULARY.respell(layer, diagnostics);
  const defaultArgs = entryOf(respelt, "default_args");
  if (defaultArgs?.value.kind !== "mapping") return respelt;
  const value = SETTING_VOCABULARY.respell(defaultArgs.value, diagnostics);
  if (value === defaultArgs.value) return respelt;
  const entries = respelt.entries.map((entry) => (entry === defaultArgs ? { key: entry.key, value } : entry));
  return { ...respelt, entries, ...(value.faulty && { faulty: true }) };
}

/** A defaults file over one that is further out: tags are united, and `default_args` merge one level deep. */
export function mergeFiles(under: Mapping, over: Mapping): Mapping {
  return merge(under, over, (outer, inner) => {
    if (inner.key.text !== "tags" || outer.value.kind !== "list" || inner.value.kind !== "list") {
      return replaceButDefaultArgs(outer, inner);
    }
    return { ...inner.value, items: [...outer.value.items, ...inner.value.items] };
  });
}

/** A DAG over its file's `default` block, and both over the defaults files. */
export function mergeDefaults(
  files: Mapping | undefined,
  block: Mapping | undefined,
  dag: Mapping,
  pass: Pass,
): Mapping {
  const own = !block
    ? dag
    : merge(block, dag, (under, over) => {
        if (over.key.text === "schedule") return over.value;
        const bothByName = under.value.kind === "mapping" && over.value.kind === "mapping";
        return over.key.text === "tasks" && !bothByName
          ? patchTasks(under, over, pass)
          : mergeDeep(under, over);
      });
  if (!files) return own;
  for (const { key } of block?.entries ?? []) {
    if (key.text !== "default_args" && entryOf(files, key.text) && !entryOf(dag, key.text)) {
      pass.differs(key, `This "${key.text}" wins over the defaults file's. In dag-factory the file's wins.`);
    }
  }
  return merge(files, own, (under, over) =>
    over.key.text === "tasks" ? patchTasks(under, over, pass) : replaceButDefaultArgs(under, over),
  );
}

function merge(under: Mapping, over: Mapping, combine: Combine): Mapping {
  const entries = new Map(under.entries.map((entry) => [entry.key.text, entry]));
  for (const entry of over.entries) {
    const earlier = entries.get(entry.key.text);
    entries.set(entry.key.text, earlier ? { key: entry.key, value: combine(earlier, entry) } : entry);
  }
  return { ...over, entries: [...entries.values()], ...(under.faulty && { faulty: true }) };
}

function replaceButDefaultArgs({ value: under }: Entry, { key, value: over }: Entry): Node {
  const merges = key.text === "default_args" && under.kind === "mapping" && over.kind === "mapping";
  return merges ? merge(under, over, (_, inner) => inner.value) : over;
}

function mergeDeep({ value: under }: Entry, { key, value: over }: Entry): Node {
  if (under.kind !== "mapping" || over.kind !== "mapping") return over;
  // Two sources of rows do not add up to one.
  if (key.text === "for_each")
    return merge(under, over, (outer, inner) =>
      inner.key.text === "rows" ? inner.value : mergeDeep(outer, inner),
    );
  return isObjectSpelling(under) || isObjectSpelling(over) ? over : merge(under, over, mergeDeep);
}

/** A list of tasks replaces the inherited ones, unless one of its entries only adds to an inherited task. */
function patchTasks(under: Entry, over: Entry, pass: Pass): Node {
  const [inherited, own] = [asList(under.value), asList(over.value)];
  const byId = new Map(inherited.map((task) => [idOf(task), task]));
  const isPatch = (task: Node): boolean =>
    task.kind === "mapping" &&
    idOf(task) !== undefined &&
    byId.has(idOf(task)) &&
    !task.entries.some(({ key }) => CHOOSES_WORK.test(key.text));
  const patch = own.find(isPatch);
  if (!patch) return over.value;
  pass.differs(
    patch,
    "This patches the inherited task of that name, but dag-factory replaces the whole list.",
  );
  const items = [...inherited];
  const unused = new Map(inherited.map((task, index) => [idOf(task), index]));
  for (const task of own) {
    const base = byId.get(idOf(task));
    // A second entry of the same name is added, and reported as the duplicate that it is.
    const index = unused.get(idOf(task));
    unused.delete(idOf(task));
    if (!base || index === undefined) items.push(task);
    else
      items[index] = isPatch(task)
        ? mergeDeep({ key: under.key, value: base }, { key: over.key, value: task })
        : task;
  }
  return { kind: "list", source: over.value.source, offset: over.value.offset, items };
}

function asList(tasks: Node): readonly Node[] {
  if (tasks.kind !== "mapping") return tasks.kind === "list" ? tasks.items : [];
  return tasks.entries.map(({ key, value }) => {
    if (value.kind !== "mapping") return value;
    const others = value.entries.filter((entry) => entry.key.text !== "task_id");
    return { ...value, entries: [{ key: { ...key, text: "task_id" }, value: key }, ...others] };
  });
}

function idOf(task: Node): string | undefined {
  const id = childOf(task, "task_id");
  return id?.kind === "scalar" ? id.text : undefined;
}
