import { type Arg, type ArgLeaf, isArgLeaf } from "../model/arg.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, mappingOf } from "../model/value.js";

/** The argument sets of an `expand`. They are made one at a time, since a product can be vast. */
export interface Items {
  readonly length: number;
  at(position: number): Arg;
}

/** Every combination. As in Airflow the last input varies fastest, and a mapping gives (key, value) pairs. */
export function crossProduct(inputs: readonly (readonly [name: string, input: Arg])[]): Items {
  const axes = inputs.map(([name, input]) => ({ name, values: valuesOf(input, `expand's "${name}"`) }));
  const length = axes.reduce((product, axis) => product * axis.values.length, 1);
  return {
    length,
    at(position) {
      let stride = length;
      return mappingOf<ArgLeaf>(
        axes.map(({ name, values }) => {
          stride /= values.length;
          return [name, values[Math.floor(position / stride) % values.length] as Arg];
        }),
      );
    },
  };
}

/** `expand_kwargs`: each item is already a set of arguments. */
export function argumentSets(input: Arg): Items {
  const sets = valuesOf(input, "expand_kwargs");
  const odd = sets.findIndex((set) => !entriesOf<ArgLeaf>(set));
  if (odd >= 0) {
    throw new UserError(
      `expand_kwargs needs a list of mappings, but item ${odd} is ${kindOf(sets[odd] as Arg)}`,
    );
  }
  return { length: sets.length, at: (position) => sets[position] as Arg };
}

function valuesOf(input: Arg, what: string): readonly Arg[] {
  const values = itemsOf<ArgLeaf>(input) ?? entriesOf<ArgLeaf>(input)?.map((v): Arg => ({ $: "tuple", v }));
  if (!values) throw new UserError(`${what} needs a list or a mapping, but got ${kindOf(input)}`);
  return values;
}

/** A few words for a value of the wrong kind, without the value itself, which may be long or secret. */
export function kindOf(value: Arg): string {
  if (value === null) return "nothing";
  if (typeof value === "string" || (isArgLeaf(value) && value.$ === "template")) return "text";
  if (typeof value !== "object") return `a ${typeof value}`;
  if (itemsOf<ArgLeaf>(value)) return "a list";
  return entriesOf<ArgLeaf>(value) ? "a mapping" : "a single value";
}
