/** What keeps secrets out of an export. */
import { spawnSync } from "node:child_process";
import path from "node:path";
import type { Diagnostics } from "../compile/diagnostics.js";
import { spellingsOf } from "../execute/spellings.js";
import { isSensitiveName, secretsOfEnvironment } from "../model/sensitive.js";
import type { Env } from "../template/index.js";
import { CODE, type ExportedFiles } from "./options.js";

/** Anything shorter could well be an innocent word. */
const SHORTEST_SECRET = 8;
/** The usual passwords of a database for tests, which an export holds as ordinary words. */
const INNOCENT = /^(dagfleet|postgres|postgresql|password)$/i;
const MAY_HOLD_SECRETS =
  /\.(pem|key|p12|pfx|jks|env)$|^id_(rsa|ecdsa|ed25519)|credential|^(connections|variables)\./i;

/** Gives the names of the variables whose secrets a text holds. */
type SecretFinder = (content: string | Buffer) => string[];

export function secretFinder(env: Env): SecretFinder {
  const secrets = Object.entries(env).map(([name, text]) => ({
    name,
    spellings: secretsOfEnvironment({ [name]: text })
      .filter((secret) => secret.length >= SHORTEST_SECRET && !INNOCENT.test(secret))
      .flatMap(spellingsOf),
  }));
  return (content) =>
    secrets.filter(({ spellings }) => spellings.some((one) => content.includes(one))).map(({ name }) => name);
}

export function refuseCopiedSecrets(
  files: ExportedFiles,
  folder: string,
  secretsIn: SecretFinder,
  diagnostics: Diagnostics,
): void {
  for (const [copy, { content }] of [...files].filter(([name]) => name.startsWith(`${CODE}/`))) {
    const source = path.relative(CODE, copy).replace(/(\.[cm]?[jt]sx?)\.mjs$/, "$1");
    for (const name of secretsIn(content))
      diagnostics.error(
        { file: path.join(folder, source), line: 1, column: 1 },
        `The export of this file would hold the secret in ${name}.`,
        { hint: "Have the task read it from the environment, a connection or a variable." },
      );
  }
}

export function soundsSecret(file: string): boolean {
  const name = path.basename(file);
  return MAY_HOLD_SECRETS.test(name) || isSensitiveName(name);
}

/** Whether git ignores a file below the folder. Such a file is one machine's own: a secret, or what a task wrote. */
export function gitIgnores(folder: string): (file: string) => boolean {
  const list = "ls-files -z --others --ignored --exclude-per-directory=.gitignore --directory".split(" ");
  const { stdout } = spawnSync("git", list, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
  // Without git or a repository there is no list. A DAG folder that is ignored whole is listed as "./".
  const ignored = (stdout ?? "").split("\0").filter(Boolean);
  if (ignored.includes("./")) return () => false;
  return (file) => ignored.some((one) => (one.endsWith("/") ? file.startsWith(one) : file === one));
}
