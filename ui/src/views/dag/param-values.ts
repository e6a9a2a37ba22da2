import { Validator } from "@cfworker/json-schema";
import { isLosslessNumber } from "lossless-json";
import { parseExact, printExact } from "../../api/client";
import type { Param } from "../../api/types";

/** How a param is asked for. Every control holds text, which `readParam` turns into the value. */
export type ParamKind = "choice" | "boolean" | "number" | "text" | "json";

const KINDS: Record<string, ParamKind> = {
  boolean: "boolean",
  integer: "number",
  number: "number",
  string: "text",
};

function typesOf({ schema }: Param): unknown[] {
  return [schema.type ?? []].flat();
}

export function kindOf(param: Param): ParamKind {
  if (Array.isArray(param.schema.enum)) return "choice";
  const types = typesOf(param).filter((type) => type !== "null");
  if (types.length > 0) return (types.length === 1 && KINDS[String(types[0])]) || "json";
  if (param.default === undefined || param.default === null) return "text";
  return isLosslessNumber(param.default) ? "number" : (KINDS[typeof param.default] ?? "json");
}

export function choicesOf(param: Param): { text: string; label: string }[] {
  const values = kindOf(param) === "boolean" ? [true, false] : (param.schema.enum as unknown[]);
  return values.map((value) => ({
    text: printExact(value),
    label: typeof value === "string" ? value : printExact(value),
  }));
}

export function defaultText(param: Param): string {
  const { default: usual } = param;
  if (usual === undefined || usual === null) return "";
  const kind = kindOf(param);
  return kind === "text" && typeof usual === "string"
    ? usual
    : printExact(usual, kind === "json" ? 2 : undefined);
}

/** A param that is left at its default gives no value, so that the run's conf holds only what was chosen. */
export function readParam(param: Param, text: string): { value?: unknown; error?: string } {
  const kind = kindOf(param);
  const isBlank = kind === "text" ? text === "" : text.trim() === "";
  if (text === defaultText(param))
    return isBlank && param.required ? { error: "Give a value: it has no default." } : {};
  if (isBlank && typesOf(param).includes("null")) return { value: null };
  if (isBlank && kind !== "text") return { error: "Give a value." };
  const parsed = kind === "text" ? { value: text } : readJson(text);
  if (kind === "number" && typeof parsed.value !== "number" && !isLosslessNumber(parsed.value))
    return { error: "Give a number, as in 12 or 0.5." };
  if (parsed.error) return parsed;
  const error = schemaFault(param, parsed.value);
  return error ? { error } : parsed;
}

function schemaFault({ schema }: Param, value: unknown): string | undefined {
  const plain = (data: unknown): never => JSON.parse(printExact(data)) as never;
  try {
    return new Validator(plain(schema), "2020-12")
      .validate(plain(value))
      .errors.at(-1)
      ?.error.replace(/^Instance/, "It");
  } catch (error) {
    // As with a pattern that only Python can read.
    return `Its rules cannot be checked. ${(error as Error).message}.`;
  }
}

export function readJson(text: string): { value?: unknown; error?: string } {
  try {
    return { value: parseExact(text) };
  } catch (error) {
    return { error: `This is not JSON. ${(error as Error).message}.` };
  }
}
