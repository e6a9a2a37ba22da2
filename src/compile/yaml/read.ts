import { type Event, parseEvents, YAMLException } from "js-yaml";
import type { Position } from "../../model/diagnostic.js";
import type { Limits } from "../../model/limits.js";
import { messageOf } from "../../model/user-error.js";
import type { Diagnostics } from "../diagnostics.js";
import { readTextFile } from "../text-file.js";
import { type Node, type Place, type Source, startOfFile, textSource } from "./node.js";
import { explainSyntaxError } from "./slips.js";
import { findSpans, indentSpans } from "./spans.js";
import { Refusal, TreeBuilder, tooDeep, tooManyNodes } from "./tree.js";

export interface ReadContext {
  readonly diagnostics: Diagnostics;
  readonly limits: Limits;
}

/** As `parseYaml`. A file that cannot be read is reported at `namedAt`, the place that refers to it. */
export function readYamlFile(
  file: string,
  context: ReadContext,
  namedAt?: Place | Position,
): Node | undefined {
  const text = readConfigText(file, context, namedAt);
  return text === undefined ? undefined : parseYaml(text, file, context);
}

export function readConfigText(
  file: string,
  context: ReadContext,
  namedAt?: Place | Position,
): string | undefined {
  try {
    return readTextFile(file, context.limits);
  } catch (error) {
    const message = `Cannot read ${namedAt ? file : "this file"}: ${messageOf(error)}.`;
    return context.diagnostics.error(namedAt ?? startOfFile(file), message);
  }
}

/**
 * The one document in `text`; a null scalar when it is empty; undefined when it cannot be parsed.
 * A fault that spoils only a part, such as a duplicate key, marks the nodes around it as `faulty`.
 */
export function parseYaml(
  text: string,
  file: string,
  { diagnostics, limits }: ReadContext,
): Node | undefined {
  let source: Source = textSource(file, text);
  try {
    checkText(text, limits);
    let events = tryParse(text, limits);
    if (events instanceof YAMLException && events.reason === "deficient indentation") {
      const [indented, padding] = indentSpans(text, findSpans(text));
      [text, source] = [indented, textSource(file, indented, padding)];
      events = tryParse(text, limits);
    }
    if (events instanceof YAMLException) throw syntaxRefusal(events, text, limits);
    const [root, second] = new TreeBuilder(events, text, source, diagnostics, limits).documents();
    if (second)
      throw new Refusal(second.offset, "A second YAML document starts here.", "Remove the --- line.");
    return root ?? { kind: "scalar", source, offset: 0, text: "", plain: true };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return diagnostics.error({ source, offset: error.offset }, error.message, { hint: error.hint });
  }
}

function checkText(text: string, limits: Limits): void {
  const undecoded = text.indexOf("\uFFFD");
  if (undecoded !== -1)
    throw new Refusal(undecoded, "This character is not UTF-8.", "Save the file as UTF-8.");
  // The parser holds all its events at once, so a huge file is sized up by its punctuation first.
  if (text.length <= limits.config_nodes) return;
  const opensNode = /[,[{]|[-:]\s/g;
  for (let nodes = 0; opensNode.test(text); nodes++) {
    if (nodes > limits.config_nodes) throw tooManyNodes(opensNode.lastIndex, limits);
  }
}

function tryParse(text: string, limits: Limits): Event[] | YAMLException {
  try {
    return parseEvents(text, { maxDepth: limits.config_depth + 2 });
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error;
  }
}

function syntaxRefusal({ reason, mark }: YAMLException, text: string, limits: Limits): Refusal {
  const offset = mark?.position ?? 0;
  if (reason.startsWith("nesting exceeded")) return tooDeep(offset, limits);
  const slip = explainSyntaxError(text, offset, reason);
  return new Refusal(slip.offset, slip.message, slip.hint);
}
