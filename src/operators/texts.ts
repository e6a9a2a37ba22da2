import { itemsOf } from "../model/value.js";
import type { Resolved, ResolvedLeaf } from "../runtime/protocol.js";

/** An argument that may be left out, one name, or a list of names. */
export function textsOf(arg: Resolved | undefined): string[] {
  return arg === undefined || arg === null ? [] : (itemsOf<ResolvedLeaf>(arg) ?? [arg]).map(String);
}
