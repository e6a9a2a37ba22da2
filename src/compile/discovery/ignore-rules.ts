import ignore from "ignore";
import { messageOf, UserError } from "../../model/user-error.js";
import type { Diagnostics } from "../diagnostics.js";

export const IGNORE_FILE = ".airflowignore";
const SYNTAX_VARIABLE = "AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX";

export type IgnoreSyntax = "glob" | "regexp";

/** One line of an ignore file. Paths are relative to the DAG folder, and a folder's ends in a slash. */
export interface IgnoreRule {
  readonly matches: (path: string) => boolean;
  readonly negated: boolean;
}

export function ignoreSyntaxOf(env: Readonly<Record<string, string | undefined>>): IgnoreSyntax {
  const syntax = env[SYNTAX_VARIABLE]?.trim().toLowerCase() || "glob";
  if (syntax === "glob" || syntax === "regexp") return syntax;
  throw new UserError(`${SYNTAX_VARIABLE} must be glob or regexp, not "${env[SYNTAX_VARIABLE]}".`);
}

/** The last rule that matches decides, so a nested file's rules go after its parent's. */
export function isIgnored(path: string, rules: readonly IgnoreRule[]): boolean {
  return rules.findLast((rule) => rule.matches(path))?.negated === false;
}

export interface IgnoreFile {
  readonly file: string;
  readonly text: string;
  /** The path of the file's folder, as rules see paths; empty for the DAG folder. */
  readonly scope: string;
}

export function readIgnoreRules(
  { file, text, scope }: IgnoreFile,
  syntax: IgnoreSyntax,
  diagnostics: Diagnostics,
): IgnoreRule[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    // Unlike in git, `#` starts a comment anywhere.
    const pattern = line.split("#", 1)[0]?.trim();
    if (!pattern) return [];
    try {
      return syntax === "glob" ? globRule(pattern, scope) : regexpRule(pattern);
    } catch (error) {
      return (
        diagnostics.warning(
          { file, line: index + 1, column: 1 },
          `This line is skipped. ${messageOf(error)}.`,
          {
            hint: `${SYNTAX_VARIABLE} is ${syntax}.`,
          },
        ) ?? []
      );
    }
  });
}

/** Each pattern is matched alone, because `!sub/` brings back all that lies below `sub`, which git's would not. */
function globRule(line: string, scope: string): IgnoreRule {
  const negated = line.startsWith("!");
  const pattern = (negated ? line.slice(1) : line)
    .replace(/^!/, "\\!")
    // Also unlike in git, `logs/**` matches the folder itself.
    .replace(/^\/?(?!(?:\*\*\/)*\*\*\/?$)([^/].*?)(?:\/\*\*)+\/?$/, "/$1/");
  const matcher = ignore({ ignoreCase: false, allowRelativePaths: true }).add(pattern);
  return { negated, matches: (path) => matcher.ignores(path.slice(scope.length)) };
}

function regexpRule(pattern: string): IgnoreRule {
  const regexp = fromPythonSyntax(pattern);
  return { negated: false, matches: (path) => regexp.test(path) };
}

const RESPELT: Readonly<Record<string, string>> = { "\\A": "^", "\\Z": "$", "(?P<": "(?<", "{,": "{0," };

function fromPythonSyntax(pattern: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([aimsu]+)\)/.exec(pattern) ?? [];
  const source = pattern
    .slice(prefix.length)
    .replace(/\\.|\(\?P<|\(\?P=(\w+)\)|\{,(?=\d+\})/g, (token, group) =>
      group ? `\\k<${group}>` : (RESPELT[token] ?? token),
    );
  return new RegExp(source, flags.includes("i") ? "i" : "");
}
