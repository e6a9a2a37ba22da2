/** The packages that the project asks for, in files in the DAG folder or beside it. */
import path from "node:path";
import type { Diagnostics } from "../compile/diagnostics.js";
import { readTextFile } from "../compile/text-file.js";
import { DEFAULT_LIMITS } from "../model/limits.js";
import { messageOf, UserError } from "../model/user-error.js";
import { isFile } from "./sources.js";

export type NodePackage = readonly [name: string, range: string];

const GIVEN_BY_AIRFLOW = /^(apache-airflow|dag-factory|dagfleet)($|[^\w[-])/i;

/** The lines of `requirements.txt` that name a package in the index. */
export function pythonPackages(folder: string, diagnostics: Diagnostics): string[] {
  const { file, text } = projectFile(folder, "requirements.txt");
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    // Once one package has a hash, pip wants one for each, and the providers have none.
    const requirement = line.replace(/(^|\s)(#|--hash\b).*|\\\s*$/, "").trim();
    if (requirement === "" || GIVEN_BY_AIRFLOW.test(requirement)) return [];
    const at = { file, line: index + 1, column: 1 };
    if (/^apache-airflow\[/i.test(requirement))
      diagnostics.warning(at, "This line is left out, since MWAA has its own Airflow.", {
        hint: "Name the providers that its extras stand for.",
      });
    else if (/^\w[^/]*$/.test(requirement)) return requirement;
    else
      diagnostics.warning(
        at,
        "This line is left out, since an address could hold a token, and a path means nothing in MWAA.",
        {
          hint: "Add what it gives to the requirements.txt that you upload.",
        },
      );
    return [];
  });
}

/** The dependencies in `package.json` that come from the registry. Any other is bundled, or cannot be had there. */
export function nodePackages(folder: string): NodePackage[] {
  const { text } = projectFile(folder, "package.json");
  let manifest: { dependencies?: Record<string, string> };
  try {
    manifest = JSON.parse(text || "{}");
  } catch (error) {
    throw new UserError(`The project's package.json is not JSON: ${messageOf(error)}`);
  }
  return Object.entries(manifest.dependencies ?? {}).filter(
    ([name, range]) => name !== "dagfleet" && !/[:/]/.test(range),
  );
}

function projectFile(folder: string, name: string): { file: string; text: string } {
  const file = [folder, path.dirname(folder)].map((one) => path.join(one, name)).find(isFile);
  return { file: file ?? name, text: file ? readTextFile(file, DEFAULT_LIMITS) : "" };
}
