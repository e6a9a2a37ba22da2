import type { TemplateArg } from "../../model/arg.js";
import { checkBytes, spend } from "../python/budget.js";
import { literalOrText } from "../python/literal-eval.js";
import { originOf, trace } from "../python/origins.js";
import { stringOf } from "../python/text.js";
import { type Piece, type Py, unwrap } from "../python/types.js";
import { parseTemplate } from "../syntax/parse.js";
import { evaluate } from "./expression.js";
import { Frame, type World } from "./frame.js";
import { NativeOutput, Output } from "./output.js";
import { execute, rowFrame } from "./statements.js";

/** Text, or the value of a whole `${{ }}`. */
export function renderText(arg: TemplateArg, world: World): Py {
  const { body, whole } = parseTemplate(arg);
  if (whole) return evaluate(whole, rowFrame(world));
  const output = new Output();
  execute(body, new Frame(world), output);
  const text = output.text();
  checkBytes(stringOf(text));
  return text;
}

/** As Jinja's native environment: one value stays itself, and text becomes the literal that it spells. */
export function renderNative(arg: TemplateArg, world: World): Py {
  const { body, hasRows } = parseTemplate(arg);
  // A row's text is data: `0700` or `[a]` must not turn into something else.
  if (hasRows) return renderText(arg, world);
  const output = new NativeOutput();
  execute(body, new Frame(world), output);
  const value = output.value();
  const text = unwrap(value);
  if (typeof text !== "string") return value;
  spend(checkBytes(text).length / 16);
  return trace(literalOrText(text), originOf([value]));
}

/** The text, in the pieces that the author wrote and those that came from outside. */
export function renderPieces(arg: TemplateArg, world: World): readonly Piece[] {
  const output = new Output();
  execute(parseTemplate(arg).body, new Frame(world), output);
  return output.pieces();
}
