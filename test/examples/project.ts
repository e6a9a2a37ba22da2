import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scaffold } from "../../src/project/scaffold.js";
import { cliProject } from "../support/cli.js";

export const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A project as `dagfleet init --template` leaves it. */
export function freshProject(template) {
  const project = cliProject();
  scaffold(project.folder, template);
  return project;
}

/** The same after `npm install`, for which this package's own dependencies stand in. */
export function installedProject(template) {
  const project = freshProject(template);
  symlinkSync(inRepo("node_modules"), join(project.folder, "node_modules"));
  return project;
}
