import type { Arg, TemplateArg } from "../../model/arg.js";
import { mappingOf } from "../../model/value.js";
import { literalTemplate } from "../../sdk/escapes.js";
import { checkTemplate, templateUses, unknownApplication, unknownName } from "../../template/index.js";
import { dataOfObject } from "../dag-factory/time-objects.js";
import { objectOf, type TypedObject } from "../dag-factory/typed-object.js";
import { pythonNameOf, unwrap } from "../dag-factory/wrappers.js";
import { type Field, type Scope, withValue } from "../scope.js";
import { collectionOf, entryOf, type Scalar, valueOfScalar, yamlReading } from "../yaml/index.js";
import { readCallable } from "./code.js";
import { isFromCode } from "./final.js";
import { envValue, renderForFleet, variablesIn, warnOfRowOutsideForEach } from "./resolve.js";
import { allowOnlyEnums, checkJinjaRows, checkNotHidden, mentionsRow, rowUseOf } from "./row-reads.js";

/** How the text in an argument is read. */
export interface ArgMode {
  /** `always` makes a template even of text with no Jinja in it. */
  readonly jinja: boolean | "always";
  /** A fleet's row is left for the worker to fill in, which then knows it from the author's text. */
  readonly keepsRows?: true;
  readonly inObject?: true;
  /** The scope of the task, when it is not where the value is written. */
  readonly runsIn?: Scope;
  /** Gives the reference that a text is, if it is one. `depth` counts the lists and mappings around it. */
  readonly reference?: (text: Scalar, depth: number) => Arg | undefined;
}

const CONNECTION = /conn_id$/;

export function readArg(field: Field, mode: ArgMode, depth = 0): Arg {
  const { scope } = field;
  const node = unwrap(field.value, scope.pass);
  if (depth === 0 && CONNECTION.test(field.name)) allowOnlyEnums(field, "credentials");
  if (node.kind === "scalar") {
    const callable = pythonNameOf(node) && readCallable(field);
    if (callable) return { $: "callable", callable };
    const value = valueOfScalar(node, scope.pass.diagnostics);
    return typeof value === "string" ? readTextArg(node, scope, mode, depth) : value;
  }
  const object = objectOf(withValue(field, node));
  if (object) return dataOfObject(object) ?? readObject(object, mode, depth + 1);
  const combiner = entryOf(node, "__and__") ?? entryOf(node, "__or__");
  if (combiner && !isFromCode(node))
    scope.pass.error(combiner.key, `${combiner.key.text} combines assets, and only in a schedule.`);
  if (node.kind === "mapping" && scope.rows.length > 0) {
    for (const { key, value } of node.entries) {
      if (CONNECTION.test(key.text)) allowOnlyEnums({ name: key.text, key, value, scope }, "credentials");
      if (mentionsRow(key, scope)) scope.pass.error(key, "A row can give a value, but not its key.");
    }
  }
  return collectionOf(node, scope.pass.diagnostics, (part) =>
    readArg(withValue(field, part), mode, depth + 1),
  ) as Arg;
}

export function readArgs(fields: Iterable<Field>, mode: ArgMode, depth = 0): Record<string, Arg> {
  return Object.fromEntries(Array.from(fields, (field) => [field.name, readArg(field, mode, depth)]));
}

/** As `readArgs`, but as one mapping argument. */
export function readArgMapping(fields: readonly Field[], mode: ArgMode): Arg {
  return mappingOf(fields.map((field) => [field.name, readArg(field, mode)])) as Arg;
}

function readObject({ type, args, kwargs, field }: TypedObject, mode: ArgMode, depth: number): Arg {
  for (const kwarg of kwargs.values()) if (CONNECTION.test(kwarg.name)) allowOnlyEnums(kwarg, "credentials");
  if (!mode.inObject)
    field.scope.pass.differs(
      field.value,
      `This ${type} is built when its task starts, not when the file loads.`,
    );
  const inner = { ...mode, inObject: true } as const;
  const positional = args.map((arg) => readArg(arg, inner, depth));
  return { $: "object", type, args: positional, kwargs: readArgs(kwargs.values(), inner, depth) };
}

function readTextArg(written: Scalar, scope: Scope, mode: ArgMode, depth: number): Arg {
  if (isFromCode(written)) return written.text;
  const reference = mode.reference?.(written, depth);
  if (reference) return reference;
  let scalar = written;
  if (mode.reference && /^\\+\+/.test(written.text)) {
    scalar = { ...written, text: written.text.slice(1) };
    scope.pass.differs(written, "The backslash before this + is dropped, but dag-factory keeps it.");
  }
  const { text } = scalar;
  // Jinja drops a last newline, so such text is a template even with nothing else to render.
  const isRendered = mode.jinja === "always" || (mode.jinja && text.endsWith("\n"));
  if (!isRendered && !/[${]/.test(text)) return text;

  const template = templateOf(scalar, scope, mode);
  if (!template) return null;
  if (checkTemplate(template)) return template;
  const uses = templateUses(template);
  if (uses.env) noteTypedVariable(scalar, scope);
  if (uses.jinja || uses.env) return template;
  if (!uses.rows) return isRendered ? template : text;
  const isLeft = mode.keepsRows || rowUseOf(scalar, scope)?.readsLane;
  return isLeft ? template : ((renderForFleet(scalar, scope) ?? null) as Arg);
}

/** The author's text, to be rendered when the task starts. Undefined when a `${{ }}` in it is at fault. */
export function templateOf(scalar: Scalar, scope: Scope, mode: ArgMode): TemplateArg | undefined {
  if (isFromCode(scalar)) return { $: "template", source: literalTemplate(scalar.text) };
  const hasRows = mentionsRow(scalar, scope);
  if (hasRows) {
    const use = rowUseOf(scalar, scope);
    if (!use) return undefined;
    if (mode.runsIn && (use.readsLane || mode.keepsRows || /(?<!\$)\{[{%]|\$\w|\$\{\w/.test(scalar.text))) {
      checkNotHidden(scalar, scope, mode.runsIn);
    }
    // A row that cannot fill the text in is a bad row now, not a failed task later.
    if (!use.readsLane && !/\{%/.test(scalar.text)) renderForFleet(scalar, scope);
  } else warnOfRowOutsideForEach(scalar, scope);
  const template: TemplateArg = {
    $: "template",
    source: scalar.text,
    ...(hasRows && { rows: true }),
    ...(!mode.jinja && { jinja: false }),
  };
  if (scalar.text.includes("{")) checkJinja(scalar, template, mode.runsIn ?? scope);
  return template;
}

function checkJinja(scalar: Scalar, template: TemplateArg, scope: Scope): void {
  const { pass, rows } = scope;
  let fault = checkTemplate(template)?.message;
  if (fault === undefined && /(?<!\$)\{[{%]/.test(template.source)) {
    if (rows.length > 0) checkJinjaRows(scalar, template, scope);
    const { airflow2Names, names } = pass.templateNames;
    const own = { airflow2Names, names: [...names, ...rows.map(({ name }) => name)] };
    fault = unknownApplication(template, "print") ?? unknownName(template, own);
  }
  if (fault) pass.warning(scalar, `This template will fail its task: ${fault}`);
}

/** dag-factory pastes a variable into the file, where a bare `5` then is a number. */
function noteTypedVariable(scalar: Scalar, { pass }: Scope): void {
  const [name] = scalar.plain && /^\$\{?\w+\}?$/.test(scalar.text) ? variablesIn(scalar.text) : [];
  const text = name === undefined ? undefined : envValue(pass.project.env, name);
  if (text !== undefined && typeof yamlReading({ ...scalar, text }) !== "string") {
    pass.differs(scalar, `${scalar.text} is always text here, but dag-factory reads its value as YAML.`);
  }
}
