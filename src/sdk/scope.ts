import { UserError } from "../model/user-error.js";
import { type ConfigEntry, type MappingConfig, mapping } from "./config.js";
import { observer } from "./observer.js";

/** One DAG, or one fleet, while its body runs. */
export class Draft {
  /** The DAG's id, or the fleet's template. */
  name = "";
  readonly tasks: Member[] = [];
  readonly groups: Member[] = [];
  readonly functions = new Map<string, unknown>();
  /** For each `mapped` task that is not expanded yet, the fault of leaving it so. */
  readonly unfinished = new Set<Error>();
}

/** A task or a group. */
export interface Member {
  /** With its groups' ids before it. */
  readonly id: string;
  readonly draft: Draft;
  readonly config: MappingConfig;
}

/** The inside of a DAG, a fleet, a group or lanes. */
export interface Scope {
  readonly draft: Draft;
  readonly parent?: Scope;
  /** Absent between a fleet and its DAG, where no task can be. */
  readonly prefix?: string;
  readonly group?: string;
  /** Set where this scope has a row of its own. */
  readonly rowName?: string;
}

let current: Scope | undefined;

export function currentScope(): Scope | undefined {
  return current;
}

export function scopeFor(builder: string): Scope {
  if (current?.prefix !== undefined) return current;
  throw new UserError(`${builder}() can be called only while the body of a dag() runs`);
}

/** Runs a body, whose builder calls then belong to `scope`. */
export function within<Result>(scope: Scope, body: () => Result): Result {
  const outer = current;
  current = scope;
  try {
    const result = body();
    if (!(result instanceof Promise)) return result;
    // What it does after its first await is bound to fail, for the reason that is given here.
    result.catch(() => {});
    throw new UserError("This body cannot be async. Await what it needs at the top of the file");
  } finally {
    current = outer;
  }
}

/** Innermost first. */
export function scopesAround(scope: Scope | undefined): Scope[] {
  return scope ? [scope, ...scopesAround(scope.parent)] : [];
}

/** The scope within which an output made in `scope` is one value, and not a list over lanes. */
export function homeOf(scope: Scope): Scope {
  return scope.rowName !== undefined || !scope.parent ? scope : homeOf(scope.parent);
}

const KEYS = {
  tasks: { id: "task_id", parent: "task_group_name" },
  groups: { id: "group_name", parent: "parent_group_name" },
} as const;

export function addMember(scope: Scope, kind: keyof typeof KEYS, name: string): Member {
  if (typeof name !== "string") throw new UserError("The id of a task or a group must be a string");
  const id = scope.prefix + name;
  const entries: ConfigEntry[] = [[KEYS[kind].id, id]];
  if (scope.group !== undefined) entries.push([KEYS[kind].parent, scope.group]);
  const member = { id, draft: scope.draft, config: mapping(entries, observer?.callSite()) };
  scope.draft[kind].push(member);
  return member;
}

export function addEntries({ config }: Member, entries: readonly ConfigEntry[]): void {
  for (const entry of entries) {
    if (config.entries.some(([key]) => key === entry[0])) throw new UserError(`"${entry[0]}" is given twice`);
    config.entries.push(entry);
  }
}
