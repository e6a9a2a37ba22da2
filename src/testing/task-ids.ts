import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";

/** The id that `name` is, or is the last part of. A slip throws, so that no test passes by looking at nothing. */
export function idAmong(name: string, nodes: readonly { readonly id: string }[], kind: string): string {
  const ids = nodes.map(({ id }) => id);
  if (ids.includes(name)) return name;
  const [only, ...others] = ids.filter((id) => id.endsWith(`.${name}`) || id === `${name}[]`);
  if (only !== undefined && others.length === 0) return only;
  if (only !== undefined) throw new UserError(`"${name}" could be ${[only, ...others].join(" or ")}.`);
  const names = ids.flatMap((id) => [id, id.slice(id.lastIndexOf(".") + 1)]);
  throw new UserError(`There is no ${kind} "${name}".${didYouMean(name, names)}`);
}
