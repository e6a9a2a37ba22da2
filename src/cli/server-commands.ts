import type { Command } from "commander";
import { addCommand, collect } from "./command.js";
import { BROKER } from "./run-commands.js";

export function addServerCommands(program: Command): void {
  addCommand(program, "serve", () => import("./commands/serve.js"))
    .summary("fire schedules, and serve the API")
    .description(
      "Fires schedules, runs tasks, and serves the API until it is stopped. " +
        "SIGTERM lets running tasks end first; Ctrl-C or a second signal stops at once.",
    )
    .option("--port <n>", "0 picks a free one (default: 8420)")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--parallelism <n>", "the most tasks at once (default: 32)")
    .option(...BROKER);

  addCommand(program, "worker", () => import("./commands/worker.js"))
    .summary("run the tasks that a broker brings")
    .description(
      "Runs tasks for the servers that use the same database and broker, until it is stopped. " +
        "SIGTERM lets running tasks end first; Ctrl-C or a second signal stops at once.",
    )
    .option(...BROKER)
    .option("--queue <names>", "the queues that it serves, with commas (default: default)", collect)
    .option("--concurrency <n>", "the most tasks at once (default: parallelism, which is 32)");

  const token = program.command("token").summary("manage the named tokens that open the API");
  const load = (verb: "create" | "list" | "revoke") => async () => ({
    default: (await import("./commands/token.js"))[verb],
  });
  addCommand(token, "create <name>", load("create"))
    .description("Makes a token, and prints it this once. Only a hash of it is kept.")
    .option("--role <role>", "viewer, row-editor, operator or admin (default: viewer)");
  addCommand(token, "list", load("list")).description("Lists the names and roles of the tokens.");
  addCommand(token, "revoke <name>", load("revoke")).description(
    "Ends a token, with its sign-ins and open streams.",
  );

  addCommand(program, "confirm [id]", () => import("./commands/confirm.js"))
    .summary("let a held change through, or list them")
    .description(
      "A server holds a change that would retire more than half of a fleet of ten or more. " +
        "With no id, this lists what is held. With one, it lets that exact change through.",
    );
}
