import type { Command } from "commander";
import { addCommand, collect } from "./command.js";

export const BROKER = ["--broker <url>", "Redis or Valkey, through which workers get the tasks"] as const;
const PARALLELISM = ["--parallelism <n>", "the most tasks at once (default: 32)"] as const;
export const RUN_NAME = "RUN is a run's id, or a DAG's id for its newest run.";

export function addRunCommands(program: Command): void {
  addCommand(program, "run [dag]", () => import("./commands/run.js"))
    .summary("run a DAG, or many, to the end")
    .description(
      "Runs a DAG to the end, paused or not. A glob such as 'ticker_*' runs many, and no DAG runs all.",
    )
    .option("--conf <json>", "the run's conf, which overrides params")
    .option("--logical-date <time>", "as in 2026-03-15 or 2026-03-15T06:00:00Z (default: now)")
    .option(...PARALLELISM)
    .option(...BROKER);

  addCommand(program, "status [run]", () => import("./commands/status.js"))
    .summary("show how a run went")
    .description(
      `Shows each task's states and every failure. ${RUN_NAME} The default is the newest run of all.`,
    )
    .option("--all", "list every failure and key, however many");

  addCommand(program, "logs <run> [task]", () => import("./commands/logs.js"))
    .summary("print a task's log")
    .description(`Prints the log of a task's last try, or of every task. ${RUN_NAME}`)
    .option("--key <key>", "only this lane or labelled item")
    .option("--index <n>", "only this map index")
    .option("--try <n>", "this try, counted from 1");

  addCommand(program, "retry <run>", () => import("./commands/retry.js"))
    .summary("run again only what failed, and what depends on it")
    .description(`Runs again what failed or never finished, and what depends on it, to the end. ${RUN_NAME}`)
    .option(...PARALLELISM)
    .option(...BROKER);

  withInstanceFilters(addCommand(program, "clear <run>", () => import("./commands/clear.js")))
    .summary("run chosen tasks, lanes or items again")
    .description(`Runs again the task instances that meet every filter given, or all of them. ${RUN_NAME}`)
    .option("--downstream", "also all that depends on them")
    .option(...PARALLELISM)
    .option(...BROKER);
}

export function withInstanceFilters(command: Command): Command {
  return command
    .option("--task <id>", "a task or a group; may be repeated", collect)
    .option("--key <key>", "a lane or a labelled item; may be repeated", collect)
    .option("--index <n>", "a map index; may be repeated", collect)
    .option("--state <state>", "a state, such as failed or skipped; may be repeated", collect);
}
