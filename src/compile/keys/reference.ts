import { OPERATORS } from "../../operators/index.js";
import { OLD_DAG_KEYS, OLD_TASK_KEYS } from "../dag-factory/old-keys.js";
import { DAG_KEYS } from "./dag.js";
import { GROUP_KEYS } from "./group.js";
import type { Key, KeyTable, KeyType } from "./table.js";
import { SETTING_KEYS, STRUCTURE_KEYS } from "./task.js";

const TYPE_NAMES: Partial<Record<KeyType, string>> = {
  texts: "list of text",
  tasks: "mapping or list",
  groups: "mapping or list",
  default_args: "mapping",
  fleet: "mapping",
  lanes: "mapping",
};

const code = (text: string | number | boolean): string => `\`${text}\``;

function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n");
}

function keyTable(keys: KeyTable): string {
  const used = Object.entries(keys).filter(
    ([name, key]) => !key.unused && !/_callback_(name|file)$/.test(name),
  );
  const meaning = ({ about, choices }: Key): string =>
    choices ? `${about} One of ${choices.map(code).join(", ")}.` : about;
  return table(
    ["Key", "Type", "Default", "Meaning"],
    used.map(([name, key]) => [
      code(name),
      TYPE_NAMES[key.type] ?? key.type,
      key.default === undefined ? "" : code(key.default),
      meaning(key),
    ]),
  );
}

function unusedTable(): string {
  const names = (keys: KeyTable, unused: Key["unused"]): string =>
    Object.keys(keys)
      .filter((name) => keys[name]?.unused === unused && !/_callback_(name|file)$/.test(name))
      .map(code)
      .join(", ");
  const levels = Object.entries({ "A DAG": DAG_KEYS, "A task": SETTING_KEYS, "A group": GROUP_KEYS });
  return table(
    ["On", "With a warning", "Without one"],
    levels.map(([level, keys]) => [level, names(keys, "warn"), names(keys, "cosmetic")]),
  );
}

function operatorTable(): string {
  return table(
    ["Short name", "Airflow's class", "Decorator", "Arguments"],
    OPERATORS.map(({ name, airflowClass, decorator, parameters }) => [
      code(name),
      airflowClass ? code(airflowClass.slice(airflowClass.lastIndexOf(".") + 1)) : "",
      decorator ? code(decorator === "task" ? decorator : `task.${decorator}`) : "",
      Object.keys(parameters).map(code).join(", "),
    ]),
  );
}

const TABLES: Readonly<Record<string, () => string>> = {
  "dag keys": () => keyTable(DAG_KEYS),
  "task keys": () => keyTable(STRUCTURE_KEYS),
  "task settings": () => keyTable(SETTING_KEYS),
  "group keys": () => keyTable(GROUP_KEYS),
  operators: operatorTable,
  "unused keys": unusedTable,
  "old keys": () =>
    table(
      ["Old", "Today"],
      Object.entries({ ...OLD_DAG_KEYS, ...OLD_TASK_KEYS }).map((pair) => pair.map(code)),
    ),
};

/** A page of the docs, with what stands between `<!-- generated: name -->` and `<!-- end -->` written afresh. */
export function withReferenceTables(page: string): string {
  return page.replace(
    /(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)/gs,
    (_, start, name: string, end) => {
      const make = TABLES[name];
      if (!make) throw new Error(`there is no generated table "${name}"`);
      return `${start}${make()}\n${end}`;
    },
  );
}
