import { createRequire } from "node:module";
import { Command } from "commander";
import { addConfigCommands } from "./config-commands.js";
import { addControlCommands, addDatabaseCommands } from "./control-commands.js";
import { addExportCommands } from "./export-commands.js";
import { addRunCommands } from "./run-commands.js";
import { addSecretCommands } from "./secret-commands.js";
import { addServerCommands } from "./server-commands.js";

export function createProgram(): Command {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const program = new Command("dagfleet")
    .description("One template and a table of rows make a fleet of pipelines.")
    .version(version)
    .exitOverride();
  addConfigCommands(program.commandsGroup("Config:"));
  addExportCommands(program);
  addRunCommands(program.commandsGroup("Runs:"));
  addServerCommands(program.commandsGroup("Server:"));
  addControlCommands(program);
  addDatabaseCommands(program);
  addSecretCommands(program.commandsGroup("Secrets:"));
  return program;
}
