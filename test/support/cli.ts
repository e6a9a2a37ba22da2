import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { scratchFolder, writeFiles } from "./scratch-folder.js";

export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Settings of the machine that runs the tests, which would change what a command does or prints. */
const INHERITED_SETTINGS = /^(DAGFLEET_|AIRFLOW_|GITHUB_|GIT_|FORCE_COLOR$)/;

export function cleanEnv(env = {}) {
  const kept = Object.entries(process.env).filter(([name]) => !INHERITED_SETTINGS.test(name));
  return { ...Object.fromEntries(kept), ...env };
}

/**
 * Starts the built CLI. `ended` gives `{status, signal, stdout, stderr, json}`, and `printed(pattern)` waits
 * for matching text on either stream. A process that outlives its test is killed.
 */
export function startCli(args, { cwd, env } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: cleanEnv(env), stdio: "pipe" });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.end();
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      child.emit("output");
    });
  }
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => resolve({ status, signal, ...output }));
  }).then((result) => Object.defineProperty(result, "json", { get: () => JSON.parse(result.stdout) }));
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = output.stdout.match(pattern) ?? output.stderr.match(pattern);
        if (match) resolve(match);
      };
      child.on("output", look);
      look();
      ended.then(({ stderr }) => reject(new Error(`It ended without printing ${pattern}:\n${stderr}`)));
    });
  return { child, ended, printed };
}

/**
 * A temporary project, in whose folder the CLI runs:
 *
 *     const project = cliProject({ "dags/a.yml": "..." });
 *     const { status, json } = await project.run("list", "--json");
 */
export function cliProject(files = {}, { env } = {}) {
  return projectIn(scratchFolder(files), env);
}

function projectIn(folder, env) {
  const start = (...args) => startCli(args, { cwd: folder, env });
  return {
    folder,
    start,
    run: (...args) => start(...args).ended,
    withEnv: (more) => projectIn(folder, { ...env, ...more }),
    path: (file) => join(folder, file),
    read: (file) => readFileSync(join(folder, file), "utf8"),
    write: (files) => writeFiles(folder, files),
  };
}
