import { readImportPath } from "../read/code.js";
import { isFinal } from "../read/final.js";
import { type Field, withValue } from "../scope.js";
import { childOf, describeNode, type Node } from "../yaml/index.js";
import { splitPath } from "./import-paths.js";

/** A `__type__` block: a call of a Python class or function. */
export class TypedObject {
  /** The last part of the import path. */
  readonly name: string;
  readonly args: readonly Field[];
  readonly kwargs: ReadonlyMap<string, Field>;

  constructor(
    readonly type: string,
    readonly field: Field,
    args: readonly Node[],
    kwargs: readonly Field[],
  ) {
    this.name = splitPath(type)[1];
    this.args = args.map((arg) => withValue(field, arg));
    this.kwargs = new Map(kwargs.map((kwarg) => [kwarg.name, kwarg]));
  }

  /** Its arguments by name. The first `positional` of `names` may be given by position, and any others are faults. */
  bind(names: readonly string[], positional = names.length): Map<string, Field> {
    const { pass } = this.field.scope;
    const bound = new Map(this.kwargs);
    for (const { name, key } of this.kwargs.values()) {
      if (!names.includes(name))
        pass.error(key, `${this.name} takes no "${name}".`, `It takes ${names.join(", ")}.`);
    }
    this.args.forEach((arg, index) => {
      const name = index < positional ? names[index] : undefined;
      if (name === undefined) pass.error(arg.value, `${this.name} takes at most ${positional} of __args__.`);
      else if (bound.has(name)) pass.error(arg.value, `"${name}" is given both in __args__ and by name.`);
      else bound.set(name, { ...arg, name });
    });
    return bound;
  }
}

/** The `__type__` block that a field holds, if it does. A row's mapping is only data, and never is one. */
export function objectOf(field: Field): TypedObject | undefined {
  const { value, scope } = field;
  const type = value.kind === "mapping" && !isFinal(value) ? childOf(value, "__type__") : undefined;
  if (!type || value.kind !== "mapping") return undefined;
  const args = childOf(value, "__args__");
  if (args && args.kind !== "list")
    scope.pass.error(args, `__args__ must be a list, not ${describeNode(args)}.`);
  const kwargs = value.entries
    .filter(({ key }) => key.text !== "__type__" && key.text !== "__args__")
    .map(({ key, value }) => ({ name: key.text, key, value, scope }));
  const path = readImportPath({ ...field, name: "__type__", value: type }) ?? "";
  return new TypedObject(path, field, args?.kind === "list" ? args.items : [], kwargs);
}
