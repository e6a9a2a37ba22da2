import type { Command, Option } from "commander";
import { createProgram } from "./program.js";

const GENERATED = /(<!-- commands:start -->\n)[\s\S]*(<!-- commands:end -->)/;

/** The page, with its list of commands written afresh from the program's own help. */
export function withCommandReference(page: string): string {
  const commands = leavesOf(createProgram());
  const isCommon = ({ flags }: Option): boolean =>
    commands.every(({ options }) => options.some((option) => option.flags === flags));
  const sections = commands.map((command) =>
    [
      `### \`${usageOf(command)}\``,
      command.description() || command.summary(),
      tableOf(command.options.filter((option) => !isCommon(option))),
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
  const common = ["## Options of every command", tableOf(commands[0]?.options.filter(isCommon) ?? [])];
  const text = [...common, "## Commands", ...sections].join("\n\n");
  return page.replace(GENERATED, (_, start, end) => `${start}\n${text}\n\n${end}`);
}

function leavesOf(command: Command): Command[] {
  return command.commands.length === 0 ? [command] : command.commands.flatMap(leavesOf);
}

function usageOf(command: Command): string {
  const names = command.registeredArguments.map((argument) => {
    const name = argument.name().toUpperCase() + (argument.variadic ? "..." : "");
    return argument.required ? name : `[${name}]`;
  });
  return [...(command.parent?.parent ? [command.parent.name()] : []), command.name(), ...names].join(" ");
}

function tableOf(options: readonly Option[]): string {
  const rows = options
    .filter(({ hidden }) => !hidden)
    .map(({ flags, description }) =>
      [`\`${flags}\``, description].map((cell) => cell.replaceAll("|", "\\|")),
    );
  if (rows.length === 0) return "";
  return ["| Option | Meaning |", "|---|---|", ...rows.map((row) => `| ${row.join(" | ")} |`)].join("\n");
}
