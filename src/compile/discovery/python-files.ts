import { readTextFile } from "../text-file.js";
import { type ReadContext, textSource } from "../yaml/index.js";

interface Habit {
  /** A file without this import means something else by the same name. */
  readonly library: RegExp;
  readonly use: RegExp;
  readonly message: string;
  readonly hint: (code: string) => string;
}

const LOADER_OPTIONS = {
  dags_folder: "dags_folder is --dags FOLDER",
  config_filepath: "config_filepath is --dags FILE",
  defaults_config_path: "defaults_config_path is --defaults FOLDER",
  config_dict: 'config_dict is loadYamlDags({ configDict }) from "dagfleet", or a YAML file with for_each',
  defaults_config_dict: "defaults_config_dict is a defaults.yml in the DAG folder",
  default_args_config_dict: "default_args_config_dict is default_args in a defaults.yml",
  suffix: "suffix is a pattern in .airflowignore",
};

const HABITS: readonly Habit[] = [
  {
    library: /^[ \t]*(from|import)\b.*\bdagfactory\b/m,
    use: /(?<!\bdef )\b(load_yaml_dags|_?DagFactory)[ \t]*\(/,
    message: "This file calls dag-factory, and is not run.",
    hint: (code) => {
      const used = Object.entries(LOADER_OPTIONS).filter(([name]) => new RegExp(`\\b${name} *=`).test(code));
      const equivalents = used.map(([, equivalent]) => ` Here, ${equivalent}.`).join("");
      return `dagfleet reads every YAML file in the DAG folder by itself, and needs no loader.${equivalents}`;
    },
  },
  {
    library: /^[ \t]*(from|import)\b.*\bairflow\b/m,
    use: /(?<!\b(?:def|class) )\bDAG[ \t]*\(|@(\w+\.)*dag\b(?!\.)/,
    message: "This file defines a DAG in Python, and is not run.",
    hint: () =>
      "Write the DAG in YAML, where a task runs a function with call: ./file.py#name, or in a *.dag.ts file. " +
      "A loop that makes DAGs becomes for_each.",
  },
];

const STRING_OR_COMMENT =
  /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.){0,1000}"|'(?:[^'\\\n]|\\.){0,1000}'/g;

/** Warns of each Python file that Airflow would take DAGs from, since none is run here. */
export function checkPythonFiles(files: readonly string[], { diagnostics, limits }: ReadContext): void {
  for (const file of files) {
    let text: string;
    try {
      text = readTextFile(file, limits);
    } catch {
      // It may be any module; a task that needs it will say so.
      continue;
    }
    if (!/airflow|dagfactory/.test(text)) continue;
    const code = text.replace(STRING_OR_COMMENT, (words) => words.replace(/./g, " "));
    for (const { library, use, message, hint } of HABITS) {
      const offset = library.test(code) ? code.search(use) : -1;
      if (offset !== -1)
        diagnostics.warning({ source: textSource(file, text), offset }, message, { hint: hint(code) });
    }
  }
}
