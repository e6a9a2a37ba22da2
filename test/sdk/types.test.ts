import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { DAG_KEYS } from "../../src/compile/keys/dag.js";
import { GROUP_KEYS } from "../../src/compile/keys/group.js";
import { SETTING_KEYS } from "../../src/compile/keys/task.js";
import { FOR_EACH_KEYS, LANE_KEYS } from "../../src/compile/rows/keys.js";
import { COMMAND_PARAMETERS, SENSOR_PARAMETERS } from "../../src/operators/signature.js";
import { examplesIn } from "../support/doc-examples.js";
import { scratchFolder, writeFiles } from "../support/scratch-folder.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

function tsc(cwd, ...args) {
  const command = [join(ROOT, "node_modules/typescript/lib/tsc.js"), "--pretty", "false", ...args];
  return new Promise((resolve) =>
    execFile(process.execPath, command, { cwd }, (_, stdout) => resolve(stdout)),
  );
}

/** A user's project, with the package's manifest and its declarations where npm would put them. */
async function projectWithPackage(files) {
  const folder = scratchFolder(files);
  const installed = join(folder, "node_modules/dagfleet");
  mkdirSync(installed, { recursive: true });
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  for (const name of ["zod", "@types"])
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  const compilerOptions = { noCheck: true, incremental: false, tsBuildInfoFile: null, outDir: "dist" };
  const entries = ["src/index.ts", "src/testing/index.ts"].map((file) => join(ROOT, file));
  const settings = { extends: join(ROOT, "tsconfig.json"), compilerOptions, files: entries, include: [] };
  writeFiles(installed, { "tsconfig.json": JSON.stringify(settings) });
  expect(await tsc(installed)).toBe("");
  return folder;
}

/** Fails to compile if a YAML key has no option. `others` are spelt differently, or made by the builders. */
function optionFor(type, keys, others = /^$/) {
  const names = Object.entries(keys)
    .filter(([name, key]) => !key.unused && !others.test(name) && !/_callback_(name|file)$/.test(name))
    .map(([name]) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
  return `(${JSON.stringify(names)}) satisfies (keyof import("dagfleet").${type})[];`;
}

test("right wiring and the docs compile against the declarations, and each wrong line does not", async () => {
  const fixture = (name) => readFileSync(new URL(`types/${name}`, import.meta.url), "utf8");
  const compilerOptions = {
    strict: true,
    module: "NodeNext",
    target: "ES2023",
    lib: ["ES2023"],
    types: ["node"],
    skipLibCheck: true,
    declaration: true,
    noEmit: true,
    allowImportingTsExtensions: true,
  };
  const folder = await projectWithPackage({
    "package.json": '{"type": "module"}',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "wiring.ts": fixture("wiring.ts"),
    "tasks.ts": fixture("tasks.ts"),
    "options.ts": [
      optionFor("DagOptions", DAG_KEYS, /^(tasks|task_groups|for_each|doc_md_python_.*)$/),
      optionFor("TaskSettings", SETTING_KEYS),
      optionFor("GroupOptions", GROUP_KEYS, /^(.*group_name|dependencies|for_each|expand|trigger_rule)$/),
      optionFor("LaneOptions<string, object>", { ...FOR_EACH_KEYS, ...LANE_KEYS }),
      optionFor("CommandSettings", COMMAND_PARAMETERS),
      optionFor("SensorSettings", SENSOR_PARAMETERS),
    ].join("\n"),
    ...examplesIn("typescript.md", "testing.md"),
  });

  const errors = new Map();
  for (const error of (await tsc(folder)).split(/^(?=\S)/m).filter(Boolean)) {
    const place = /^(.*?)\((\d+),/.exec(error)?.slice(1).join(":") ?? error;
    errors.set(place, (errors.get(place) ?? "") + error);
  }
  const expected = fixture("wiring.ts")
    .split("\n")
    .flatMap((line, index) => {
      const words = /; \/\/ error (.*)$/.exec(line)?.[1];
      return words ? [[`wiring.ts:${index + 1}`, expect.stringContaining(words)]] : [];
    });
  expect(expected.length).toBeGreaterThan(50);
  expect(Object.fromEntries(errors)).toEqual(Object.fromEntries(expected));
});
