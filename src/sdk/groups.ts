import { UserError } from "../model/user-error.js";
import { isRecord } from "./encode.js";
import { deferredOf, describe, handleFor, memberOf, standFor } from "./handles.js";
import type { GroupOptions, TaskSettings } from "./option-types.js";
import { dependencies, encodeOptions } from "./options.js";
import type { Columns, Lane, LaneRows, RowOf, RowOptions } from "./row-types.js";
import { type BlockOptions, forEachBlock, rowNameFor, rowOf } from "./rows.js";
import { addEntries, addMember, homeOf, type Member, type Scope, scopeFor, within } from "./scope.js";
import type { Gathered, Results, Row, Setting, Upstream } from "./value-types.js";

export interface TaskGroup<Returned> extends Upstream {
  /** What its body returned. */
  readonly results: Returned;
}

export interface Lanes<Item, Returned> extends Upstream {
  /** How every lane ended. */
  readonly lanes: Results<Lane<Item>>;
  /** What the body returned, each output as a list over the lanes that succeeded, in row order. */
  readonly results: Gathered<Returned>;
}

export interface LaneOptions<Source, Declared> extends RowOptions<Source, RowOf<Source, Declared>> {
  /** A row that breaks these rules fails only its own lane. */
  readonly columns?: Declared;
  /** How many lanes may be under way at once. */
  readonly maxActive?: Setting<number>;
  /** How many lanes may fail: a count, or a share such as `5%`. None by default. */
  readonly tolerateFailures?: Setting<number | `${number}%`>;
}

type None = Record<never, never>;
type LaneBody<Source, Declared, Returned> = (row: Row<RowOf<Source, Declared>>) => Returned;
type AnyBody = (row: never) => unknown;

/** A folder of tasks, whose ids start with its own. */
export function group<Returned>(id: string, body: () => Returned): TaskGroup<Returned>;
export function group<Returned>(id: string, options: GroupOptions, body: () => Returned): TaskGroup<Returned>;
export function group(id: string, ...rest: [() => unknown] | [GroupOptions, () => unknown]): unknown {
  const [options, body] = rest.length === 1 ? [{}, ...rest] : rest;
  const outside = scopeFor("group");
  const { member, inside } = startGroup(id, options, outside);
  return standFor(member, { results: within(inside, body) });
}

/** Runs the body's tasks in one lane a row. Each lane goes on as soon as its own tasks allow. */
export function forEach<Source extends LaneRows, Returned, const Declared extends Columns = None>(
  id: string,
  options: LaneOptions<Source, Declared> & GroupOptions & Pick<TaskSettings, "triggerRule">,
  body: LaneBody<Source, Declared, Returned>,
): Lanes<RowOf<Source, Declared>, Returned>;
/** With no id there is no group, and the body makes one task. */
export function forEach<Source extends LaneRows, Returned, const Declared extends Columns = None>(
  options: LaneOptions<Source, Declared>,
  body: LaneBody<Source, Declared, Returned>,
): Lanes<RowOf<Source, Declared>, Returned>;
export function forEach(...given: [string, BlockOptions, AnyBody] | [BlockOptions, AnyBody]): unknown {
  const outside = scopeFor("forEach");
  return given.length === 3 ? groupLanes(outside, ...given) : taskLanes(outside, ...given);
}

const BLOCK_OPTIONS = new Set(["rows", "key", "columns", "where", "as", "maxActive", "tolerateFailures"]);

function groupLanes(outside: Scope, id: string, options: BlockOptions, body: AnyBody): unknown {
  const pick = (isBlock: boolean): object =>
    Object.fromEntries(Object.entries(options).filter(([name]) => BLOCK_OPTIONS.has(name) === isBlock));
  const { member, inside } = startGroup(id, pick(false), outside, rowNameFor(options, outside));
  addBlock(member, pick(true) as BlockOptions, inside, outside);
  const returned = within(inside, () => body(rowOf(inside)));
  return lanesOf(member, member.id, returned, inside, outside);
}

function taskLanes(outside: Scope, options: BlockOptions, body: AnyBody): unknown {
  const { tasks, groups } = outside.draft;
  const [taskCount, groupCount] = [tasks.length, groups.length];
  const inside = { ...outside, parent: outside, rowName: rowNameFor(options, outside) };
  const returned = within(inside, () => body(rowOf(inside)));
  const [member, other] = tasks.slice(taskCount);
  if (!member || other || groups.length > groupCount)
    throw new UserError("A forEach() with no id takes exactly one task. For more, give it an id");
  addBlock(member, options, inside, outside);
  return lanesOf(member, `${member.id}[]`, returned, inside, outside);
}

function startGroup(
  id: string,
  { prefixGroupId = true, defaultArgs, ...options }: GroupOptions,
  outside: Scope,
  rowName?: string,
): { member: Member; inside: Scope } {
  const member = addMember(outside, "groups", id);
  if (id.includes(".")) throw new UserError(`"${id}" cannot be the id of a group, which takes no dot`);
  const prefix = prefixGroupId ? `${member.id}.` : "";
  const inside = { draft: outside.draft, parent: outside, prefix, group: member.id, rowName };
  const owner = { scope: outside, id: member.id, waitsFor: new Set<string>() };
  addEntries(member, [
    // Each member is given by its full id, so that two groups can hold tasks of the same name.
    ["prefix_group_id", false],
    ...encodeOptions(options, owner),
    ...encodeOptions({ defaultArgs }, { scope: inside, id: member.id }),
    ...dependencies(owner),
  ]);
  return { member, inside };
}

function addBlock(member: Member, options: BlockOptions, inside: Scope, outside: Scope): void {
  const owner = { scope: outside, id: member.id, waitsFor: new Set<string>() };
  addEntries(member, [["for_each", forEachBlock(options, inside, owner)]]);
}

function lanesOf(member: Member, id: string, returned: unknown, inside: Scope, outside: Scope): unknown {
  const home = homeOf(outside);
  const gather = (value: unknown): unknown => {
    const read = deferredOf(value);
    if (read) {
      if ((read.kind === "output" || read.kind === "lanes") && read.home === inside)
        return handleFor({ ...read, home, isMany: true });
      throw new UserError(`${describe(read)} is not a result of these lanes, so their body cannot return it`);
    }
    if (Array.isArray(value)) return value.map(gather);
    if (!isRecord(value)) return value;
    const parts = Object.fromEntries(Object.entries(value).map(([name, part]) => [name, gather(part)]));
    const inner = memberOf(value);
    return inner ? standFor(inner, parts) : parts;
  };
  const lanes = handleFor({ kind: "lanes", id, group: member, home, isMany: true });
  return standFor(member, { lanes, results: gather(returned) });
}
