import { type Command, Option } from "commander";
import { addCommand, collect } from "./command.js";
import { RUN_NAME, withInstanceFilters } from "./run-commands.js";

const SELECTION = "A DAG is an id or a glob, and must meet every filter given.";

function withSelection(command: Command): Command {
  return command
    .option("--tag <tag>", "only DAGs with this tag; may be repeated", collect)
    .option("--fleet <name>", "only this fleet, by its template or the id of any DAG in it")
    .option("--row <column=value>", "only DAGs whose row has this value; may be repeated", collect)
    .option("--all", "every DAG");
}

export function addControlCommands(program: Command): void {
  withSelection(addCommand(program, "trigger [dags...]", () => import("./commands/trigger.js")))
    .summary("queue a run for the server, and return at once")
    .description(`Queues a run of each DAG, paused or not. ${SELECTION}`)
    .option("--conf <json>", "the runs' conf, which overrides params")
    .option("--logical-date <time>", "as in 2026-03-15 or 2026-03-15T06:00:00Z (default: now)");

  withSelection(addCommand(program, "pause [dags...]", () => import("./commands/pause.js")))
    .summary("stop DAGs' schedules")
    .description(`Stops schedules. Runs under way go on. ${SELECTION}`);

  withSelection(addCommand(program, "unpause [dags...]", () => import("./commands/unpause.js")))
    .summary("start DAGs' schedules")
    .description(`Starts schedules. ${SELECTION}`);

  withSelection(addCommand(program, "backfill [dags...]", () => import("./commands/backfill.js")))
    .summary("run a range of past dates")
    .description(`Runs each scheduled date in a range, paused or not, to the end. ${SELECTION}`)
    .requiredOption("--from <time>", "the first logical date, in each DAG's own time zone")
    .option("--to <time>", "the last logical date; a date means all of that day (default: now)")
    .addOption(
      new Option("--rerun <which>", "dates to run again though they have a run")
        .choices(["none", "failed", "all"])
        .default("none"),
    )
    .option("--conf <json>", "the runs' conf, which overrides params")
    .option("--dry-run", "only list the runs")
    .option("--detach", "queue the runs for the server, and return at once");

  withSelection(addCommand(program, "runs [dags...]", () => import("./commands/runs.js")))
    .summary("list runs, newest first")
    .description(`Lists runs, newest first. ${SELECTION}`)
    .option("--state <state>", "queued, running, success or failed; may be repeated", collect)
    .option("--limit <n>", "how many", "25");

  withSelection(addCommand(program, "cancel [runs-or-dags...]", () => import("./commands/cancel.js")))
    .summary("stop runs that have not ended")
    .description(
      `Fails the runs named, or the unfinished runs of the DAGs named, and kills their tasks. ${SELECTION}`,
    );

  withInstanceFilters(addCommand(program, "mark <run> <state>", () => import("./commands/mark.js")))
    .summary("set tasks to success, failed or skipped by hand")
    .description(
      "Sets the task instances that meet every filter given, or all that have not succeeded, to success, " +
        `failed or skipped. What they had blocked is judged again. ${RUN_NAME}`,
    );
}

export function addDatabaseCommands(program: Command): void {
  const db = program.command("db").summary("back up, prune or move the history, or change its key");
  addCommand(db, "backup <folder>", () => import("./commands/db-backup.js"))
    .summary("copy the state folder, safely, even while a server runs")
    .description("Writes a consistent copy of the state folder, which can be used as --home as it is.");
  addCommand(db, "copy", () => import("./commands/db-copy.js"))
    .summary("copy the history from SQLite to PostgreSQL")
    .description("Copies all that is in --home to the empty database that --db names. The original stays.");
  addCommand(db, "prune", () => import("./commands/db-prune.js"))
    .summary("delete old runs, with their logs and outputs")
    .description("Deletes the runs that ended long enough ago. Each DAG keeps its latest.")
    .requiredOption("--older-than <duration>", "as in 90d or 12 weeks")
    .option("--dry-run", "only count them");
  addCommand(db, "rekey", () => import("./commands/db-rekey.js"))
    .summary("encrypt the stored secrets under a new key")
    .description(
      "Opens the stored connections and variables with DAGFLEET_OLD_SECRET_KEY, and encrypts them under the present key.",
    );
}
