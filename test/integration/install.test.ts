import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { cleanEnv } from "../support/cli.js";
import { commitAll } from "../support/git.js";
import { scratchFolder } from "../support/scratch-folder.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const SQLITE_BINARY = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";
const QUIETLY = ["--no-audit", "--no-fund", "--prefer-offline"];

async function run(cwd, command, ...args) {
  return (await promisify(execFile)(command, args, { cwd, env: cleanEnv(), maxBuffer: 2 ** 26 })).stdout;
}

/** What a fresh clone would hold, with no build: only our `prepare` script can make one. */
async function freshCopy() {
  const copy = scratchFolder();
  const files = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((name) => name && existsSync(path.join(ROOT, name)))) {
    cpSync(path.join(ROOT, file), path.join(copy, file));
  }
  return copy;
}

/**
 * `--ignore-scripts` would skip the `prepare` build of a git dependency too. So npm gets a shell that runs
 * every script but that of better-sqlite3.
 */
function shellThatSkipsSqlite() {
  const shell = path.join(scratchFolder(), "shell");
  const script = '#!/bin/sh\n[ "$npm_package_name" = better-sqlite3 ] || exec /bin/sh "$@"\n';
  writeFileSync(shell, script, { mode: 0o755 });
  return shell;
}

/**
 * Where no prebuilt better-sqlite3 can be fetched it compiles for minutes. So `flags` keep its script from
 * running, and this checkout's binary is copied in.
 */
async function installAndRun(source, ...flags) {
  const project = scratchFolder({ "package.json": "{}" });
  await run(project, "npm", "install", ...flags, ...QUIETLY, source);
  mkdirSync(path.dirname(path.join(project, SQLITE_BINARY)), { recursive: true });
  cpSync(path.join(ROOT, SQLITE_BINARY), path.join(project, SQLITE_BINARY));
  const dagfleet = (...args) => run(project, path.join(project, "node_modules/.bin/dagfleet"), ...args);

  await dagfleet("init");
  expect(readdirSync(project)).toEqual(expect.arrayContaining([".gitignore", "dagfleet.config.yml", "dags"]));
  expect(existsSync(path.join(project, "node_modules/dagfleet/schema/dagfleet.schema.json"))).toBe(true);
  expect(readdirSync(path.join(project, "node_modules/dagfleet/dist/ui"))).toEqual([
    "LICENSES.txt",
    "assets",
    "index.html",
  ]);
  expect(await dagfleet("run")).toContain("3 runs: 3 success, 0 failed");

  const shipped = JSON.parse(await dagfleet("init", "--template", "--json")).map(({ name }) => name);
  const examples = readdirSync(path.join(ROOT, "examples"), { withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  expect(shipped).toEqual(examples.map(({ name }) => name));
  await dagfleet("init", "demo", "--template", "quickstart");
  expect(await dagfleet("run", "--dags", "demo/dags")).toContain("5 runs: 5 success, 0 failed");
}

test("installed from npm pack, init and then run work", async () => {
  const copy = await freshCopy();
  await run(copy, "npm", "ci", "--ignore-scripts", ...QUIETLY);
  await run(copy, "npm", "pack");
  const tarball = readdirSync(copy).find((name) => name.endsWith(".tgz"));
  await installAndRun(path.join(copy, tarball), "--ignore-scripts");
});

test("installed from a git URL, init and then run work", async () => {
  const copy = await freshCopy();
  commitAll(copy);
  await installAndRun(`git+${pathToFileURL(copy)}`, `--script-shell=${shellThatSkipsSqlite()}`);
});
