import { booleanOfCell } from "../../core/cells.js";
import { didYouMean } from "../../model/suggest.js";
import { unwrap } from "../dag-factory/wrappers.js";
import { type Field, withValue } from "../scope.js";
import {
  booleanFromText,
  describeNode,
  isAmbiguous,
  isNull,
  type Mapping,
  type Node,
  numberFromText,
  type Scalar,
  yamlReading,
} from "../yaml/index.js";
import { isFinal, isFromRow } from "./final.js";
import { resolveGiven } from "./resolve.js";
import { mentionsRow } from "./row-reads.js";

// Each reader gives undefined for a key that is absent, null, or at fault. A fault is reported.

export function mismatch({ name, scope }: Field, node: Node, wanted: string, hint?: string): undefined {
  if (node.faulty) return undefined;
  return scope.pass.error(node, `"${name}" must be ${wanted}, not ${describeNode(node)}.`, hint);
}

export function readScalar(field: Field | undefined, wanted: string): Scalar | undefined {
  const node = resolveGiven(field);
  if (!field || !node) return undefined;
  if (node.kind !== "scalar") return mismatch(field, node, wanted);
  if (node.tag === undefined || node.plain) return node;
  return field.scope.pass.error(node, `The tag ${node.tag} cannot be used here.`, "Put the text in quotes.");
}

export function readText(field: Field | undefined): string | undefined {
  const scalar = readScalar(field, "text");
  if (field && scalar) noteTextReading(scalar, field);
  return scalar?.text;
}

/** Text is wanted here, where YAML on its own would see a boolean or another number. */
export function noteTextReading(scalar: Scalar, { scope }: Pick<Field, "scope">): void {
  if (!scalar.plain || scalar.text.length > 20 || isFinal(scalar)) return;
  const reading = yamlReading(scalar);
  if (typeof reading === "boolean" || (typeof reading === "number" && String(reading) !== scalar.text)) {
    const message = `Bare ${scalar.text} is text here, but dag-factory reads it as ${reading}.`;
    scope.pass.differs(scalar, message, "Put it in quotes.");
  }
}

export function readBoolean(field: Field | undefined): boolean | undefined {
  const scalar = readScalar(field, "true or false");
  if (!field || !scalar) return undefined;
  const value = (isFromRow(scalar) ? booleanOfCell : booleanFromText)(scalar.text.trim());
  if (value === undefined) return mismatch(field, scalar, "true or false");
  if (!scalar.plain) field.scope.pass.differs(scalar, `In quotes, "${scalar.text}" is text to dag-factory.`);
  return value;
}

export function readNumber(field: Field | undefined, wanted = "a number"): number | undefined {
  const scalar = readScalar(field, wanted);
  if (!field || !scalar) return undefined;
  const value = numberFromText(scalar.text);
  if (value === undefined || !Number.isFinite(value)) return mismatch(field, scalar, wanted);
  if (isAmbiguous(scalar) && yamlReading(scalar) !== value) {
    field.scope.pass.differs(scalar, `${scalar.text} is ${value} here, but dag-factory reads it as octal.`);
  }
  return value;
}

export function readInteger(field: Field | undefined, least = Number.MIN_SAFE_INTEGER): number | undefined {
  const wanted = least >= 0 ? `a whole number, ${least} or more` : "a whole number";
  const node = resolveGiven(field);
  const value = field && node && readNumber(withValue(field, node), wanted);
  if (!field || !node || value === undefined) return undefined;
  return Number.isSafeInteger(value) && value >= least ? value : mismatch(field, node, wanted);
}

export function readChoice<Choice extends string>(
  field: Field | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  const scalar = readScalar(field, "text");
  if (!field || !scalar) return undefined;
  const typed = scalar.text.trim().toLowerCase();
  const choice = choices.find((one) => one.toLowerCase() === typed);
  if (choice === undefined) {
    const message = `${describeNode(scalar)} is not a value of "${field.name}".${didYouMean(typed, choices)}`;
    return field.scope.pass.error(scalar, message, `It can be ${choices.join(", ")}.`);
  }
  if (choice !== scalar.text)
    field.scope.pass.differs(scalar, `Airflow knows "${scalar.text}" only as "${choice}".`);
  return choice;
}

/** The items of a list. A lone value counts as a list of one. */
export function readItems(field: Field | undefined): Field[] {
  const node = resolveGiven(field);
  if (!field || !node) return [];
  if (node.kind === "list") return node.items.map((item) => withValue(field, item));
  return [withValue(field, node)];
}

/** As `readItems`, for the keys of which dag-factory takes only a list. */
export function readList(field: Field | undefined): Field[] {
  if (field && unwrap(field.value, field.scope.pass).kind === "scalar") {
    field.scope.pass.differs(
      field.value,
      `dag-factory takes only a list for "${field.name}".`,
      "Put it in [ ].",
    );
  }
  return readItems(field);
}

/** A mapping whose keys mean something to dagfleet or to an operator. A row cannot choose those. */
export function readMapping(field: Field | undefined): Mapping | undefined {
  if (!field || isNull(field.value)) return undefined;
  const { value, scope } = field;
  if (mentionsRow(value, scope) || isFromRow(value)) {
    const hint = "Write the keys here, and take their values from the row.";
    return scope.pass.error(value, `A row cannot give the whole of "${field.name}".`, hint);
  }
  return value.kind === "mapping" ? value : mismatch(field, value, "a mapping");
}
