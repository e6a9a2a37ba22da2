import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";
import { CONFIG_FILE } from "./config-file.js";

const PACKAGE = fileURLToPath(new URL("../../", import.meta.url));
const STARTER = path.join(PACKAGE, "starter");
const EXAMPLES = path.join(PACKAGE, "examples");
const SCHEMA = "schema/dagfleet.schema.json";
const SCHEMA_LINE = /^(# yaml-language-server: \$schema=)\S*dagfleet\.schema\.json/m;
/** What running an example in a checkout leaves behind. */
const LEFTOVER = /^(node_modules|\.dagfleet|\.venv|__pycache__)$/;

export interface Template {
  readonly name: string;
  /** The first paragraph of its README. */
  readonly about: string;
}

export interface Scaffolded {
  /** Relative to the project's folder. */
  readonly file: string;
  /** A file that is `kept` was there with other content. */
  readonly state: "created" | "same" | "kept";
}

export function templates(): Template[] {
  const folders = readdirSync(EXAMPLES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const readme = path.join(EXAMPLES, name, "README.md");
    const paragraphs = existsSync(readme) ? readFileSync(readme, "utf8").split(/\n\s*\n/) : [];
    return { name, about: paragraphs.find((text) => !text.startsWith("#"))?.replaceAll("\n", " ") ?? "" };
  });
}

/** Writes the starter project, or an example, into a folder. No file is ever overwritten. */
export function scaffold(folder: string, template?: string): Scaffolded[] {
  const sources = new Map([
    // npm leaves a file named .gitignore out of a package.
    [".gitignore", path.join(STARTER, "gitignore")],
    [CONFIG_FILE, path.join(STARTER, CONFIG_FILE)],
    ...filesUnder(template === undefined ? STARTER : exampleFolder(template)),
  ]);
  // The installed schema follows upgrades. Without one, as after `npx` or a global install, a copy serves.
  const installed = path.join("node_modules", "dagfleet", SCHEMA);
  const schema = existsSync(path.join(folder, installed)) ? installed : path.basename(SCHEMA);
  if (schema !== installed) sources.set(schema, path.join(PACKAGE, SCHEMA));
  for (const file of sources.keys()) requireFolders(path.dirname(path.join(folder, file)));
  return [...sources].map(([file, source]) => {
    const bytes = readFileSync(source);
    const toSchema = path.relative(path.dirname(file), schema);
    const content = /\.ya?ml$/.test(file)
      ? Buffer.from(`${bytes}`.replace(SCHEMA_LINE, `$1${toSchema}`))
      : bytes;
    return { file, state: create(path.join(folder, file), content, statSync(source).mode) };
  });
}

function exampleFolder(template: string): string {
  const names = templates().map(({ name }) => name);
  const name = names.find((each) => each.toLowerCase() === template.toLowerCase());
  if (name !== undefined) return path.join(EXAMPLES, name);
  throw new UserError(
    `there is no template "${template}".${didYouMean(template, names) || ` Choose from ${names.join(", ")}.`}`,
  );
}

/** Each file's name in a new project, and its source. */
function filesUnder(root: string, below = ""): [string, string][] {
  return readdirSync(path.join(root, below), { withFileTypes: true })
    .filter(({ name }) => !LEFTOVER.test(name))
    .flatMap((entry): [string, string][] => {
      if (entry.isDirectory()) return filesUnder(root, path.join(below, entry.name));
      const name = entry.name === "gitignore" ? ".gitignore" : entry.name;
      return [[path.join(below, name), path.join(root, below, entry.name)]];
    });
}

/** Before anything is written, so that no half of a project is left. */
function requireFolders(folder: string): void {
  if (!existsSync(folder)) requireFolders(path.dirname(folder));
  else if (!statSync(folder).isDirectory())
    throw new UserError(`${folder} is a file, where a folder is needed`);
}

function create(file: string, content: Buffer, sourceMode: number): Scaffolded["state"] {
  mkdirSync(path.dirname(file), { recursive: true });
  try {
    writeFileSync(file, content, { flag: "wx", mode: sourceMode & 0o100 ? 0o777 : 0o666 });
    return "created";
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const isFile = statSync(file, { throwIfNoEntry: false })?.isFile();
    return isFile && readFileSync(file).equals(content) ? "same" : "kept";
  }
}
