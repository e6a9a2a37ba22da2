/** Notes what the user's code reads, so that it need not run again until one of those things changes. */
import { createHook } from "node:async_hooks";
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { PathKind } from "../inputs.js";
import { noteInput, report } from "./report.js";

const READERS: Readonly<Record<string, PathKind>> = {
  readFile: "content",
  open: "content",
  openAsBlob: "content",
  access: "presence",
  exists: "presence",
  stat: "status",
  lstat: "status",
  readlink: "status",
  readdir: "listing",
  opendir: "listing",
};
/** Resources through which anything at all may be read. */
const UNTRACKED = /^(TCPWRAP|UDPWRAP|PIPECONNECTWRAP|GETADDRINFOREQWRAP|QUERYWRAP|PROCESSWRAP|WORKER)$/;
const OWN_CODE = fileURLToPath(new URL("../../../../dist/", import.meta.url));

/** `beforeWait` is called where the code may be about to wait for a long time. */
export function watchReads(scratch: string, beforeWait: (depth: number) => void): void {
  const untracked = (): void => {
    beforeWait(10);
    report({ type: "untracked" });
  };
  for (const [name, kind] of Object.entries(READERS)) {
    const note = (path: unknown, options: unknown): void => {
      const file = path instanceof URL ? fileURLToPath(path) : Buffer.isBuffer(path) ? String(path) : path;
      if (typeof file !== "string" || (name === "open" && isForWriting(options))) return;
      // A package counts as one input, which the bundler has noted.
      if ([scratch, OWN_CODE, `${sep}node_modules${sep}`].some((part) => file.includes(part))) return;
      beforeWait(10);
      const isDeep = kind === "listing" && (options as { recursive?: boolean } | undefined)?.recursive;
      noteInput(isDeep ? "tree" : kind, resolve(file));
    };
    before(fs, name, note);
    before(fs, `${name}Sync`, note);
    before(fs.promises, name, note);
  }
  for (const name of ["spawnSync", "execSync", "execFileSync"]) before(childProcess, name, untracked);
  for (const owner of [fs, fs.promises])
    for (const name of ["glob", "globSync"]) before(owner, name, untracked);
  before(process, "dlopen", untracked);
  before(process, "loadEnvFile", (path = ".env") => noteInput("content", resolve(String(path))));
  before(process, "cwd", () => noteInput("cwd"));
  watchVariables();
  syncBuiltinESMExports();
  createHook({
    init(_, type) {
      if (type === "PROMISE") beforeWait(6);
      else if (UNTRACKED.test(type)) untracked();
    },
  }).enable();
}

function watchVariables(): void {
  const noting =
    <Result>(read: (variables: object, name: string | symbol) => Result) =>
    (variables: object, name: string | symbol): Result => {
      if (typeof name === "string") noteInput("variable", name);
      return read(variables, name);
    };
  process.env = new Proxy(process.env, {
    get: noting(Reflect.get),
    has: noting(Reflect.has),
    getOwnPropertyDescriptor: noting(Reflect.getOwnPropertyDescriptor),
    ownKeys(variables) {
      noteInput("environment");
      return Reflect.ownKeys(variables);
    },
    set: (variables, name, value) => Reflect.set(variables, name, value),
  });
}

function isForWriting(flags: unknown): boolean {
  return typeof flags === "number"
    ? (flags & fs.constants.O_WRONLY) !== 0
    : /^(w|ax?$|as$)/.test(String(flags));
}

/** Has `watcher` see the arguments of each call of a method, if there is such a method. */
function before(owner: object, name: string, watcher: (...args: unknown[]) => void): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const watched = new Proxy(original, {
    apply(target, self, args) {
      watcher(...args);
      return Reflect.apply(target, self, args);
    },
  });
  Reflect.set(owner, name, watched);
}
