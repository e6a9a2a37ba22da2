import { UserError } from "../model/user-error.js";
import { encode, encodeFunction } from "./encode.js";
import type { TaskFunction, TaskOptions } from "./option-types.js";
import { argumentUse } from "./options.js";
import { argumentEntries, finishTask, startTask } from "./tasks.js";
import type { Input, Ref, ResultOf, Results } from "./value-types.js";

/** A mapped task that still needs its items. An item whose result is null is left out of the results. */
export interface Expandable<Args, Result> {
  /** One item for each combination of the lists. */
  expand(lists: { readonly [Name in keyof Args]: List<Args[Name]> }): Results<NonNullable<Result>>;
  /** One item for each object of arguments. */
  expandKwargs(items: List<Args>): Results<NonNullable<Result>>;
}

export interface Mapped<Args, Result> extends Expandable<Args, Result> {
  /** Arguments that every item shares. */
  partial<Name extends keyof Args>(
    args: { readonly [Each in Name]: Input<Args[Each]> },
  ): Expandable<Omit<Args, Name>, Result>;
}

type List<Item> = readonly Input<Item>[] | Ref<readonly Item[]>;

/** Airflow's mapping: the function is called once for each item, and the next task waits for them all. */
export function mapped<Args extends object, Result>(
  id: string,
  call: TaskFunction<Args, Result>,
  options: TaskOptions = {},
): Mapped<Args, ResultOf<Result>> {
  const started = startTask("mapped", id, options);
  const { member, owner } = started;
  const target = encodeFunction(call, member.id, member.draft);
  const unfinished = new UserError(`The task "${member.id}" needs .expand() or .expandKwargs()`);
  member.draft.unfinished.add(unfinished);

  const finish = <Handle>(key: string, items: unknown, shared: unknown): Handle => {
    if (!member.draft.unfinished.delete(unfinished)) throw new UserError(`"${member.id}" is expanded twice`);
    const partial = argumentEntries("partial", shared, owner);
    return finishTask(
      started,
      [["call", target], ...partial, [key, encode(items, argumentUse(owner))]],
      true,
    );
  };
  const sharing = <Rest>(shared: unknown): Expandable<Rest, ResultOf<Result>> => ({
    expand: (lists) => finish("expand", lists, shared),
    expandKwargs: (items) => finish("expand_kwargs", items, shared),
  });
  return { ...sharing(undefined), partial: sharing };
}
