// Lets `npm start`, `npm test` and `npm run bench` work on a fresh clone.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npm = (...args) => execFileSync("npm", args, { stdio: "inherit" });

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) npm("install");
await import("./transpile.mjs");
