import { OPERATORS } from "../../operators/index.js";
import type { Parameter } from "../../operators/signature.js";
import { OBSOLETE_TASK_KEY, OLD_DAG_KEYS, OLD_TASK_KEYS, type OldKeys } from "../dag-factory/old-keys.js";
import { FOR_EACH_KEYS, LANE_KEYS } from "../rows/index.js";
import { DAG_KEYS } from "./dag.js";
import { GROUP_KEYS } from "./group.js";
import type { Key, KeyTable, KeyType } from "./table.js";
import { SETTING_KEYS, TASK_KEYS } from "./task.js";

type Schema = Readonly<Record<string, unknown>>;

const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
const either = (...anyOf: Schema[]): Schema => ({ anyOf });
const type = (...names: string[]): Schema => ({ type: names });

const byNameOrList = (item: string, nameKey: string): Schema =>
  either(
    { type: "object", additionalProperties: ref(item) },
    { type: "array", items: { allOf: [ref(item), { required: [nameKey] }] } },
    type("null"),
  );

const TYPES: Readonly<Record<KeyType, Schema>> = {
  text: ref("text"),
  texts: either({ type: "array", items: ref("text") }, ref("text")),
  boolean: either(type("boolean"), { enum: ["yes", "no", "on", "off"] }, ref("filledIn")),
  integer: either(type("integer"), ref("filledIn")),
  duration: either(type("number", "string", "null"), ref("object")),
  date: either(type("string", "null"), ref("object")),
  function: ref("text"),
  callbacks: type("string", "object", "array", "null"),
  assets: type("string", "object", "array", "null"),
  schedule: {
    ...type("string", "object", "array", "null"),
    examples: ["@hourly", "@daily", "@weekly", "@monthly", "0 6 * * 1-5", "15m"],
  },
  mapping: either(type("object"), ref("filledIn")),
  list: either(type("array"), ref("object"), ref("filledIn")),
  any: {},
  tasks: byNameOrList("task", "task_id"),
  groups: byNameOrList("group", "group_name"),
  default_args: ref("defaultArgs"),
  fleet: ref("fleet"),
  lanes: ref("lanes"),
};

const PARAMETER_TYPES: Readonly<Record<string, KeyType>> = {
  boolean: "boolean",
  integer: "integer",
  duration: "duration",
};

function keySchema(key: Key): Schema {
  const shape = key.choices ? either({ enum: key.choices }, ref("filledIn")) : TYPES[key.type];
  return {
    description: key.about,
    ...(key.default !== undefined && { default: key.default }),
    allOf: [shape],
  };
}

function propertiesOf(table: KeyTable, old: OldKeys = {}): Record<string, Schema> {
  const oldKeys = Object.entries(old).map(([name, now]) => [
    name,
    { description: `An old spelling of ${now}.`, deprecated: true },
  ]);
  return Object.fromEntries([
    ...Object.entries(table).map(([name, key]) => [name, keySchema(key)]),
    ...oldKeys,
  ]);
}

/** For completion only, since another operator, or a function, may mean something else by the same name. */
function argumentProperties(): Record<string, Schema> {
  const operators = new Map<string, string[]>();
  for (const { name, parameters } of OPERATORS) {
    for (const parameter of Object.keys(parameters))
      operators.set(parameter, [...(operators.get(parameter) ?? []), name]);
  }
  return Object.fromEntries(
    [...operators].map(([name, of]) => [name, { description: `An argument of ${of.join(", ")}.` }]),
  );
}

function parameterSchema({ type, choices }: Parameter): Schema {
  return choices ? either({ enum: choices }, ref("filledIn")) : TYPES[PARAMETER_TYPES[type] ?? "any"];
}

/** A task with one of our operators has only the keys of a task and that operator's arguments. */
function closedTasks(): Schema[] {
  const hasNoOperator = { not: either({ required: ["operator"] }, { required: ["decorator"] }) };
  const isTaskKey = ref("taskKey");
  return OPERATORS.map(({ name, airflowClass, parameters }) => {
    const named = {
      required: ["operator"],
      properties: { operator: { enum: [name, airflowClass ?? []].flat() } },
    };
    const isShort = name === "run" || name === "call";
    const properties = Object.fromEntries(
      Object.entries(parameters).map(([key, one]) => [key, parameterSchema(one)]),
    );
    const names = Object.keys(parameters);
    const allowed = {
      properties,
      propertyNames: names.length > 0 ? either(isTaskKey, { enum: names }) : isTaskKey,
    };
    return {
      if: { not: isShort ? either(named, { required: [name], ...hasNoOperator }) : named },
      else: allowed,
    };
  });
}

function forEachSchema(properties: Schema): Schema {
  return { type: ["object", "null"], properties, additionalProperties: false };
}

/** The JSON Schema of a file of DAGs. `#/definitions/dag` is that of a defaults file. */
export function configSchema(): Schema {
  const taskKeys = propertiesOf(TASK_KEYS, OLD_TASK_KEYS);
  const operatorNames = OPERATORS.flatMap(({ name, airflowClass }) => [name, airflowClass ?? []].flat());
  const laneKeys = Object.entries(LANE_KEYS).map(([name, key]) => [
    name,
    { description: key.description, ...either(key, ref("filledIn")) },
  ]);
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "dagfleet DAGs",
    type: "object",
    properties: { default: { description: "Keys for every DAG in this file.", allOf: [ref("dag")] } },
    patternProperties: { "^(x-|\\.)": { description: "Holds anchors, and is no DAG." } },
    additionalProperties: ref("dag"),
    definitions: {
      dag: { type: "object", properties: propertiesOf(DAG_KEYS, OLD_DAG_KEYS), additionalProperties: false },
      task: {
        type: "object",
        properties: {
          ...argumentProperties(),
          ...taskKeys,
          operator: { ...taskKeys.operator, examples: operatorNames },
        },
        allOf: closedTasks(),
      },
      taskKey: { enum: [...Object.keys(taskKeys), OBSOLETE_TASK_KEY] },
      group: { type: ["object", "null"], properties: propertiesOf(GROUP_KEYS), additionalProperties: false },
      defaultArgs: {
        type: ["object", "null"],
        properties: { ...argumentProperties(), ...propertiesOf(SETTING_KEYS, OLD_TASK_KEYS) },
      },
      fleet: forEachSchema(FOR_EACH_KEYS),
      lanes: forEachSchema({ ...FOR_EACH_KEYS, ...Object.fromEntries(laneKeys) }),
      text: either(type("string", "number", "boolean", "null"), { type: "object", required: ["__join__"] }),
      object: { type: "object", required: ["__type__"] },
      filledIn: either({ type: "string", pattern: "\\$|\\{[{%]|^\\+|\\.output" }, type("null")),
    },
  };
}
