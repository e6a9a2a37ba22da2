import { execFileSync } from "node:child_process";
import { cleanEnv } from "./cli.js";

const SETTINGS = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];

export function git(cwd, args, input) {
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  return execFileSync("git", [...settings, ...args], {
    cwd,
    input,
    env: cleanEnv(),
    encoding: "utf8",
    stdio: "pipe",
  });
}

/** Makes the folder a repository, with all that it holds on the branch `main`. */
export function commitAll(folder) {
  git(folder, ["init", "-q", "-b", "main"]);
  git(folder, ["add", "-A"]);
  git(folder, ["commit", "-qm", "Everything"]);
}
