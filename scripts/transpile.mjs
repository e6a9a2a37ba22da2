// Turns src/ into dist/, file for file. The type checker adds the declarations.
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/**/*.ts"],
  outbase: "src",
  outdir: "dist",
  format: "esm",
  platform: "node",
  target: "node20",
});
chmodSync("dist/cli/main.js", 0o755);
