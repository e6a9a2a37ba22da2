/** A template as Airflow's Jinja reads it. */
import type { TemplateArg } from "../../model/arg.js";
import { lexTemplate, type Token } from "../../template/syntax/lexer.js";
import { parseTemplate } from "../../template/syntax/parse.js";
import type { Expression } from "../../template/syntax/tree.js";
import type { Language } from "./filters.js";
import type { Names } from "./outside.js";
import { type Guard, guardsFor } from "./quote.js";

const NEEDS_NO_BRACKETS = /^[\w.]+(\([^()]*\)|\[[^[\]]*\]|\.\w+| *\| *\w+)*$/;

/** `${{ }}` becomes `{{ }}`, and in code each outside value gets its filter. The template must parse. */
export function jinjaSource(template: TemplateArg, code?: { language: Language; names: Names }): string {
  const { source } = template;
  const isJinja = template.jinja !== false;
  const isRunAsItIs = code?.language === "shell" && isWholeOutput(template);
  const guards =
    code && !isRunAsItIs ? guardsFor(parseTemplate(template).body, code.language, code.names) : undefined;
  const asText = (text: string): string => (isJinja ? text.replace(/\{$/, "{{ '{' }}") : escaped(text));

  let [written, copied] = ["", 0];
  let opener: Token | undefined;
  for (const token of lexTemplate(source, { jinja: isJinja, rows: template.rows === true })) {
    if (token.kind !== "symbol") continue;
    if (token.text === "{{" || token.text === "${{") opener = token;
    if (token.text !== "}}" || !opener) continue;
    const guard = guards?.get(opener.at);
    if (guard || opener.text === "${{") {
      const open = opener.text === "${{" ? "${{" : (/^\{\{[-+]?/.exec(source.slice(opener.at))?.[0] ?? "");
      const close = source[token.at] === "-" ? "-}}" : "}}";
      const expression = guarded(source, opener.at + open.length, token.at, guard);
      written += `${asText(source.slice(copied, opener.at))}${open.replace("$", "")} ${expression} ${close}`;
      copied = token.at + close.length;
    }
    opener = undefined;
  }
  return written + (isJinja ? source.slice(copied) : escaped(source.slice(copied)));
}

function escaped(text: string): string {
  return /\{([{%#]|$)|\r|\n$/.test(text) ? `{{ ${JSON.stringify(text)} }}` : text;
}

function guarded(source: string, start: number, end: number, guard: Guard | undefined): string {
  const expression = source.slice(start, end).trim();
  if (!guard) return expression;
  const { filter, joinAt } = guard;
  if (joinAt !== undefined)
    return `${source.slice(start, joinAt)}${filter} | ${source.slice(joinAt, end)}`.trim();
  return `${NEEDS_NO_BRACKETS.test(expression) ? expression : `(${expression})`} | ${filter}`;
}

/** `{{ ti.xcom_pull(…) }}` and nothing else: the author means the output to be the command. */
function isWholeOutput(template: TemplateArg): boolean {
  const [only, ...others] = parseTemplate(template).body.filter(
    (part) => part.kind !== "text" || part.text.trim(),
  );
  if (only?.kind !== "print" || others.length > 0) return false;
  let node: Expression = only.value;
  while (node.kind === "attribute" || node.kind === "item") node = node.of;
  if (node.kind !== "call" || node.of.kind !== "attribute" || node.of.name !== "xcom_pull") return false;
  // Whoever picks the task picks the command.
  return node.args.every(({ value }) => value.kind === "literal");
}
