// Turns src/ into dist/, file for file. The type checker adds the declarations.
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { bundleEntryPoints } from "./bundle.mjs";

const target = { format: "esm", platform: "node", target: "node20" };

rmSync("dist", { recursive: true, force: true });
await build({ ...target, entryPoints: ["src/**/*.ts"], outbase: "src", outdir: "dist" });
await bundleEntryPoints(target);
chmodSync("dist/cli/main.js", 0o755);
