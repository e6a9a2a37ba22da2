/** What dagfleet takes and Airflow would refuse as it loads the DAG, when the line that is at fault is no longer known. */
import type { Where } from "../compile/index.js";
import { type Arg, type ArgLeaf, isArgLeaf } from "../model/arg.js";
import type { Param, Task } from "../model/dag.js";
import { entriesOf, itemsOf, tagOf } from "../model/value.js";
import type { DagFile } from "./dag-file.js";

const LONGEST_TAG = 100;
const LONGEST_GROUP_NAME = 200;
const LONGEST_URI = 1500;
/** The form that Airflow, or the provider of a scheme, insists on. */
const URI_FORMS: readonly (readonly [scheme: RegExp, form: RegExp, example: string])[] = [
  [/^airflow:/i, /(?!)/, "a scheme other than airflow"],
  [/^(s3|gs|gcp):/i, /^\w+:\/\/[^/]/, "SCHEME://bucket/key"],
  [
    /^(postgres|postgresql|redshift|trino):/i,
    /^\w+:\/\/[^/]+\/[^/]+\/[^/]*\/[^/]+\/*$/,
    "SCHEME://host/database/schema/table",
  ],
  [/^(mysql|mariadb):/i, /^\w+:\/\/[^/]+\/[^/]+\/[^/]+\/*$/, "SCHEME://host/database/table"],
];

export function checkLimits(file: DagFile): void {
  const { tags, params, schedule, tasks } = file.dag;
  if (tags.some((tag) => [...tag].length > LONGEST_TAG))
    file.refuse({ key: "tags" }, `Airflow takes a tag of at most ${LONGEST_TAG} characters.`, "Shorten it.");
  checkParams(file, params);
  const required = params.find((param) => param.default === undefined);
  if (required && schedule.kind !== "manual")
    file.refuse(
      { key: "params" },
      `Airflow does not schedule a DAG whose param "${required.name}" has no default.`,
      "Give it a default, or take the schedule away.",
    );
  for (const task of tasks) {
    checkParams(file, task.params ?? [], task);
    if (task.pool !== undefined && !isKey(task.pool))
      file.refuse(
        { task: task.id, key: "pool" },
        `Airflow cannot name a pool "${task.pool}".`,
        "Use only letters, digits, _, - and dots.",
      );
  }
}

export function checkGroupName(file: DagFile, name: string, where: Where): void {
  if (isKey(name) && !name.includes(".") && name.length <= LONGEST_GROUP_NAME) return;
  const hint = `Use only letters, digits, _ and -, and at most ${LONGEST_GROUP_NAME} of them.`;
  file.refuse(where, `Airflow cannot name a group "${name}".`, hint);
}

export function checkAsset(file: DagFile, uri: string, where: Where): void {
  const [, form, example] = URI_FORMS.find(([scheme]) => scheme.test(uri)) ?? [];
  const refuse = (hint: string): void =>
    void file.refuse(where, `Airflow ${file.airflow} cannot name an asset "${uri}".`, hint);
  if (form && !form.test(uri.replace(/[?#].*/, "")))
    refuse(`Write ${example?.replace("SCHEME", uri.split(":")[0] ?? "")}, or put x- before the scheme.`);
  else if (uri.length > LONGEST_URI) refuse(`Use at most ${LONGEST_URI} characters.`);
  else if (file.airflow === 2 && /\P{ASCII}/u.test(uri)) refuse("Use only ASCII.");
}

function isKey(name: string): boolean {
  return /^[\p{L}\p{N}_.-]+$/u.test(name);
}

function checkParams(file: DagFile, params: readonly Param[], task?: Task): void {
  for (const { name } of params.filter((param) => !isJson(param.default ?? null)))
    file.refuse(
      { task: task?.id, key: "params" },
      `Airflow takes only JSON as a param, and "${name}" is not.`,
      "Put a date in quotes, and give a duration in seconds.",
    );
}

function isJson(arg: Arg): boolean {
  if (typeof arg !== "object" || arg === null) return true;
  // Only the class knows what it builds.
  if (isArgLeaf(arg)) return true;
  const parts = entriesOf<ArgLeaf>(arg)?.map(([, part]) => part) ?? itemsOf<ArgLeaf>(arg);
  if (parts) return tagOf(arg) !== "set" && parts.every(isJson);
  return /^(int|float)$/.test(tagOf(arg) ?? "") && /\d/.test(String((arg as { v: unknown }).v));
}
