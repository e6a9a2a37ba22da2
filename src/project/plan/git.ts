import { execFile } from "node:child_process";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { UserError } from "../../model/user-error.js";

/** The files of one commit of the repository that a folder is in. */
export interface GitTree {
  /** The top of the working tree, as a real path. */
  readonly root: string;
  readonly id: string;
}

async function git(cwd: string, args: readonly string[], env?: Record<string, string>): Promise<string> {
  const { stdout } = await promisify(execFile)("git", args, { cwd, env: { ...process.env, ...env } });
  return stdout.replace(/\n$/, "");
}

/** Gives git's reason, as text, when there is no such tree. */
export async function findTree(folder: string, ref: string): Promise<GitTree | string> {
  try {
    const root = await git(folder, ["rev-parse", "--show-toplevel"]);
    const id = await git(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{tree}`]);
    return { root, id };
  } catch (error) {
    return reasonOf(error);
  }
}

/** Writes the tree to a temporary folder for as long as `work` takes. The repository and its index stay as they are. */
export async function withCheckout<Result>(
  { root, id }: GitTree,
  work: (copy: string) => Promise<Result>,
): Promise<Result> {
  const scratch = await realpath(await mkdtemp(path.join(tmpdir(), "dagfleet-plan-")));
  try {
    const copy = path.join(scratch, "tree");
    const env = { GIT_INDEX_FILE: path.join(scratch, "index") };
    await mkdir(copy);
    await git(root, ["read-tree", "--no-sparse-checkout", id], env)
      .then(() => git(root, ["checkout-index", "--all", `--prefix=${copy}${path.sep}`], env))
      .catch((error) => Promise.reject(new UserError(`git could not read that commit: ${reasonOf(error)}`)));
    return await work(copy);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function reasonOf(error: unknown): string {
  const { code, stderr = "" } = error as { code?: unknown; stderr?: string };
  if (code === "ENOENT") return "git is not installed";
  const said = stderr
    .trim()
    .split("\n")[0]
    ?.replace(/^(fatal|error): /, "");
  return said || "git has no such commit, though a shallow clone may only need to fetch it";
}
