import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";

const PAGE = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");
const STEP = /^`([\w./-]+)`:\n\n```\w*\n([\s\S]*?)^```$|^```console\n([\s\S]*?)^```$/gm;

/** An ellipsis stands for any text. */
const patternOf = (line) => new RegExp(line.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll("…", ".*"));

test("the tutorial's commands print what it says", async () => {
  const project = cliProject();
  const statuses = [];
  for (const [, file, text, session] of PAGE.matchAll(STEP)) {
    if (file) project.write({ [file]: text });
    for (const exchange of session?.split("$ npx dagfleet ").slice(1) ?? []) {
      const [command, ...lines] = exchange.trimEnd().split("\n");
      const { status, stdout, stderr } = await project.run(...command.replaceAll("'", "").split(" "));
      for (const line of lines) expect(stdout + stderr, command).toMatch(patternOf(line));
      statuses.push(status);
    }
  }
  expect(statuses).toEqual([0, 0, 0, 1, 0, 1, 0, 0, 0]);
});
