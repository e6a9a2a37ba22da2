// Turns src/ into dist/, file for file, and builds the UI. The type checker adds the declarations.
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { buildUi } from "./build-ui.mjs";
import { bundleEntryPoints } from "./bundle.mjs";

const target = { format: "esm", platform: "node", target: "node20" };

rmSync("dist", { recursive: true, force: true });
await build({ ...target, entryPoints: ["src/**/*.ts"], outbase: "src", outdir: "dist" });
await Promise.all([bundleEntryPoints(target), buildUi()]);
chmodSync("dist/cli/main.js", 0o755);
