import type { Arg } from "../../model/arg.js";
import type { Key } from "../keys/table.js";
import { readArg } from "../read/arg.js";
import { UNRENDERED } from "../read/params.js";
import { allowOnlyEnums } from "../read/row-reads.js";
import type { Field } from "../scope.js";
import { isNull, yamlReading } from "../yaml/index.js";

/** Reads a key that does nothing here, and gives its value when an export to Airflow must keep it. */
export function readUnused(field: Field, unused: Key["unused"]): Arg | undefined {
  const { name, key, value, scope } = field;
  const isEmpty =
    value.kind === "scalar"
      ? isNull(value)
      : (value.kind === "list" ? value.items : value.entries).length === 0;
  if (isEmpty) return undefined;
  const isOff = value.kind === "scalar" && yamlReading(value) === false;
  if (unused === "warn" && !isOff) scope.pass.warning(key, `"${name}" has no effect in dagfleet.`);
  if (unused === "warn" && name !== "email" && !allowOnlyEnums(field, "how Airflow runs the code"))
    return undefined;
  return readArg(field, { ...UNRENDERED, inObject: true });
}
