// What a guard turns into when the process that it guards has died.
import { rmSync } from "node:fs";
import { killRegistered } from "./custody.js";

const [folder] = process.argv.slice(2);
if (folder) {
  await killRegistered(folder);
  rmSync(folder, { recursive: true, force: true });
}
