import { parseJson } from "../model/json.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";

export function jsonArgument(text: string, option: string): Value {
  try {
    return parseJson(text);
  } catch (error) {
    throw new UserError(`${option} is not valid JSON: ${messageOf(error)}`);
  }
}

export function countArgument(text: string, option: string): number {
  if (!/^\d+$/.test(text)) throw new UserError(`${option} must be a whole number, not "${text}"`);
  return Number(text);
}

export function choiceArgument<Choice extends string>(
  text: string,
  option: string,
  choices: readonly Choice[],
): Choice {
  const choice = choices.find((known) => known === text.toLowerCase());
  if (!choice) throw new UserError(`${option} must be one of ${choices.join(", ")}, not "${text}"`);
  return choice;
}
