import type { Command } from "commander";
import type { Flags, Settings } from "../project/settings.js";
import type { ExitStatus } from "./exit.js";

export interface CommonOptions extends Flags {
  readonly json?: boolean;
}

export interface Invocation<Options = object> {
  readonly settings: Settings;
  readonly options: Options & CommonOptions;
  readonly args: readonly string[];
}

/** A file in `commands/`. */
export interface CommandModule {
  default(invocation: Invocation<never>): Promise<ExitStatus>;
}

/** Adds a command with the options that all share. Its code is loaded only if it is the one that runs. */
export function addCommand(parent: Command, usage: string, load: () => Promise<CommandModule>): Command {
  const command = parent
    .command(usage)
    .optionsGroup("Options of every command:")
    .option("--dags <path>", "the DAG folder, one file, or s3://bucket/dags (default: ./dags)")
    .option("--defaults <dir>", "the top folder with a defaults.yml (default: the DAG folder)")
    .option("--home <dir>", "where state is kept (default: ./.dagfleet)")
    .option("--db <url>", "keep state in PostgreSQL: postgres://user@host/database")
    .option("--python <path>", "the interpreter for Python tasks (default: .venv, then python3)")
    .option("--json", "print one JSON value and nothing else")
    .optionsGroup("Options:");
  return command.action(async () => {
    const [{ loadSettings, withholdSecrets }, module] = await Promise.all([
      import("../project/settings.js"),
      load(),
    ]);
    const options = command.opts<CommonOptions>();
    const settings = loadSettings(options);
    withholdSecrets();
    process.exitCode = await module.default({
      settings,
      options: options as never,
      args: command.args,
    });
  });
}

/** For an option that may be given many times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
