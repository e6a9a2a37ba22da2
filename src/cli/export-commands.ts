import type { Command } from "commander";
import { addCommand, collect } from "./command.js";

export function addExportCommands(program: Command): void {
  const targets = program.command("export").summary("write the DAGs for Airflow or Amazon MWAA");
  addCommand(targets, "airflow", () => import("./commands/export-airflow.js"))
    .summary("write the DAGs as Python files for Airflow")
    .description(
      "Writes a Python file for each DAG, with the code that its tasks need. They run without dagfleet.",
    )
    .requiredOption(
      "--out <dir>",
      "the folder to write; only files of an earlier export are changed or deleted",
    )
    .option("--airflow <major>", "2 or 3 (default: 3)")
    .option("--check", "write nothing, and fail if the folder is out of date")
    .option(
      "--mwaa [version]",
      "add requirements.txt and any startup script, for this Airflow version on MWAA",
    )
    .option("--drop <what>", "go without something that Airflow lacks, such as rate-limits", collect)
    .option("--include <glob>", "also copy these files of the DAG folder", collect)
    .option("--max-map-length <n>", "Airflow's core.max_map_length (default: 1024)")
    .option("--all", "show a warning each time, however often it repeats");
}
