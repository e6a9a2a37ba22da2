/** Which of a class's arguments are code, in which an outside value has to be kept as text. */
import { type Arg, isArgLeaf } from "../../model/arg.js";
import type { Quoting } from "../../template/index.js";
import { OPERATORS } from "../index.js";
import type { OperatorShape } from "./protocol.js";

export type Language = "command" | "sql" | Quoting;
type Args = Readonly<Record<string, Arg>>;

export const COMMAND_NAME = /(^|_)commands?$/;
export const SQL_NAME = /(^|_)(sql|hql)$/;
/** In a class that runs SQL, these are pasted into it. */
const SQL_PART =
  /(^|_)(query|queries|clause|statement|table|table_name|checks|column_mapping|(pre|post)operator)$/;
/** Lists that together make a program's arguments, in this order. */
const WORD_LISTS = ["entrypoint", "cmds", "command", "arguments"];
const SHELL = /(^|\/)(ba|da|k|z)?sh$/;

export function languageOf(
  name: string,
  shape: Pick<OperatorShape, "classes" | "renderers">,
  args: Args,
): Language | undefined {
  const renderer = shape.renderers[name] ?? "";
  const isWords = WORD_LISTS.includes(name) && Array.isArray(args[name]);
  if (!isWords && (renderer === "bash" || COMMAND_NAME.test(name))) return "command";
  if (/(sql|hql)$/.test(renderer) || SQL_NAME.test(name)) return "sql";
  if (SQL_PART.test(name) && shape.classes.includes("BaseSQLOperator")) return "sql";
  const ours = OPERATORS.find(({ airflowClass }) =>
    shape.classes.some((each) => airflowClass?.endsWith(`.${each}`)),
  );
  return ours?.parameters[name]?.quoting?.(args);
}

/** The word after `sh -c`, in a program's arguments that are given as lists. */
export function shellScriptIn(args: Args): Arg | undefined {
  const words = WORD_LISTS.flatMap((name): Arg | readonly Arg[] => args[name] ?? []);
  const shell = words.findIndex((word) => typeof word === "string" && SHELL.test(word));
  const flag = words.findIndex((word, at) => at > shell && typeof word === "string" && /^-\w*c/.test(word));
  return shell < 0 || flag < 0
    ? undefined
    : words.slice(flag + 1).find((word) => isArgLeaf(word) || !String(word).startsWith("-"));
}
