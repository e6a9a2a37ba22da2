import type { Command } from "commander";
import { addCommand } from "./command.js";

export function addConfigCommands(program: Command): void {
  addCommand(program, "init [dir]", () => import("./commands/init.js"))
    .summary("start a project")
    .description("Writes a small project that runs, in DIR or here. It never overwrites a file.")
    .option("--template [name]", "copy this example instead; with no name, list the examples");

  addCommand(program, "check", () => import("./commands/check.js"))
    .summary("find every fault, without running anything")
    .description("Compiles the DAGs, imports each function that they name, and reports every fault.")
    .option("--strict", "count warnings as errors")
    .option("--all", "show a fault each time, however often it repeats");

  addCommand(program, "list", () => import("./commands/list.js"))
    .summary("list the DAGs")
    .description("Lists the DAGs that compile, and reports the rest on standard error.")
    .option("--all", "list every DAG of a large fleet on a terminal too");

  addCommand(program, "show <dag>", () => import("./commands/show.js"))
    .summary("show a DAG's settings and tasks")
    .description("Shows a DAG as it compiles, with its defaults and its row applied.")
    .option("--mermaid", "print its graph as a Mermaid flowchart")
    .option("--config", "print its resolved config, with where each value is written");

  addCommand(program, "next <dag>", () => import("./commands/next.js"))
    .summary("show a DAG's coming runs")
    .description("Lists the runs that a DAG's schedule gives, whether or not it is paused.")
    .option(
      "--from <time>",
      "as in 2026-03-15, in the schedule's zone, or 2026-03-15T06:00:00Z (default: now)",
    )
    .option("--count <n>", "how many (default: 5)");

  addCommand(program, "plan", () => import("./commands/plan.js"))
    .summary("show which DAGs a change adds, changes and removes")
    .description("Compares the DAGs with those that are deployed, or with another folder or a git commit.")
    .option("--against <path or ref>", "as in ../old/dags, or origin/main (default: what is deployed)")
    .option("--all", "name every DAG, and give each one's own values");

  addCommand(program, "convert [path]", () => import("./commands/convert.js"))
    .summary("rewrite dag-factory 0.x spellings")
    .description(
      "Prints a diff that brings old spellings up to date in a file or a folder, by default the DAG folder. " +
        "Comments and layout stay, and every DAG compiles as it did.",
    )
    .option("--write", "change the files")
    .option("--all", "show a note each time, however often it repeats")
    .option(
      "--airflow3-names",
      "no function or template file reads an Airflow 2 name, such as execution_date",
    );

  addCommand(program, "sync", () => import("./commands/sync.js"))
    .summary("fetch the rows that functions give")
    .description("Calls each function that a for_each takes its rows from, and saves what it returns.");
}
