import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { type Scaffolded, scaffold, templates } from "../../project/scaffold.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { inColumns, printAsJson, printLines } from "../output/layout.js";
import { type Paint, painterFor, printable, shellWord } from "../output/text.js";

export default async function init({
  options: { json, template },
  args: [dir = "."],
}: Invocation<{ readonly template?: string | true }>): Promise<ExitStatus> {
  if (template === true) {
    const rows = templates().map(({ name, about }) => [name, about]);
    await (json ? printAsJson(templates()) : printLines(inColumns(rows)));
    return EXIT.fine;
  }
  const folder = path.resolve(dir);
  const files = scaffold(folder, template);
  const paint = painterFor(process.stdout);
  if (json) await printAsJson({ folder, files });
  else {
    const lines = files.map((file) => describeFile(file, dir, paint));
    await printLines([...lines, "", "Next:", ...nextSteps(dir, files, template !== undefined, paint)]);
  }
  return EXIT.fine;
}

function describeFile({ file, state }: Scaffolded, dir: string, paint: Paint): string {
  const name = printable(path.join(dir, file));
  if (state === "created") return `${paint("green", "created")}  ${name}`;
  if (state === "same") return `${paint("dim", "exists ")}  ${name}`;
  const lacksState = file === ".gitignore" && !ignoresState(path.join(dir, file));
  return `${paint("yellow", "kept   ")}  ${name}, as you had it${lacksState ? ". Add .dagfleet/ to it" : ""}`;
}

function ignoresState(file: string): boolean {
  return existsSync(file) && readFileSync(file, "utf8").includes(".dagfleet");
}

function nextSteps(dir: string, files: readonly Scaffolded[], isExample: boolean, paint: Paint): string[] {
  // npm sets this for what `npx` starts, and the reader then has no dagfleet on the path.
  const dagfleet = process.env.npm_command === "exec" ? "npx dagfleet" : "dagfleet";
  const starter = [
    [`${dagfleet} run`, "run them all"],
    [`${dagfleet} logs daylight_oslo announce`, "read a task's log"],
  ];
  // An example may reach real services, so it is not one to run unread.
  const example = [["cat README.md", "see what to set up, and what to run first"]];
  const steps = [
    ...(path.resolve(dir) === process.cwd() ? [] : [[`cd ${shellWord(dir)}`, ""]]),
    ...(files.some(({ file }) => file === "package.json") ? [["npm install", "get what its tasks use"]] : []),
    [`${dagfleet} list`, "see the DAGs"],
    ...(isExample ? example : starter),
    [`${dagfleet} check`, "after an edit, find every fault"],
  ];
  return inColumns(steps.map(([command, why]) => [`  ${command}`, why ? paint("dim", `# ${why}`) : ""]));
}
