import type { Command } from "commander";
import { addCommand } from "./command.js";

const VALUES = { connections: "a URI or JSON", variables: "text" } as const;

export function addSecretCommands(program: Command): void {
  for (const kind of ["connections", "variables"] as const) {
    const group = program.command(kind).summary(`list, read, store and delete ${kind}`);
    const load = (verb: "list" | "get" | "set" | "remove") => async () => {
      const commands = await import("./commands/secrets.js");
      return { default: commands[verb].bind(null, kind) };
    };
    addCommand(group, "list", load("list")).description("Lists the names, and where each comes from.");
    addCommand(group, "get <name>", load("get"))
      .description("Prints the one that a task would get, with its secrets hidden.")
      .option("--reveal", "print the secrets too, and note that in the audit log");
    addCommand(group, "set <name> [value]", load("set")).description(
      `Stores ${VALUES[kind]}, encrypted. With no value it reads standard input, which keeps a secret out of the shell's history.`,
    );
    addCommand(group, "delete <name>", load("remove")).description("Deletes one that is stored.");
  }
}
