import { writeFileSync } from "node:fs";
import path from "node:path";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { conditions } from "./harness/machine.js";
import { inRepo } from "./harness/paths.js";
import { measureAll } from "./harness/runner.js";
import { SIDES, type Side } from "./harness/scenario.js";
import { closeScopesOnExit } from "./harness/scope.js";
import { stopwatch } from "./harness/wait.js";
import { publish } from "./report/publish.js";
import { hasFailure, resultOf } from "./report/results.js";
import { tableOf } from "./report/table.js";
import { SCENARIOS } from "./scenarios/index.js";

interface Options {
  readonly sides?: Side[];
  readonly repeat?: number;
  readonly quick?: true;
  readonly json?: string;
  readonly write?: true;
}

const NAMES = SCENARIOS.map(({ name }) => name);

function sideList(text: string): Side[] {
  return text.split(",").map((name) => {
    const side = SIDES.find((known) => known === name.trim().toLowerCase());
    if (!side) throw new InvalidArgumentError(`The sides are ${SIDES.join(", ")}.`);
    return side;
  });
}

function repeatCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

const program = new Command("npm run bench --")
  .description("Measures dagfleet beside Airflow and Prefect. docs/performance.md says how.")
  .addArgument(new Argument("[scenario...]", "default: all").choices(NAMES))
  .option("--sides <list>", `some of ${SIDES.join(",")}`, sideList)
  .option(
    "--repeat <n>",
    "times to take each measurement (default: 3, or fewer for the longest)",
    repeatCount,
  )
  .option("--quick", "a smoke test: tiny sizes, once each, and no targets")
  .option("--json <file>", "where the JSON report goes (default: bench/dist/results.json)")
  .addOption(
    new Option("--write", "update these scenarios in docs/performance.md").conflicts(["quick", "sides"]),
  )
  .parse();

const { sides = SIDES, repeat, quick = false, json, write } = program.opts<Options>();
const scenarios = SCENARIOS.filter(
  ({ name, measurements }) =>
    (program.args.length === 0 || program.args.includes(name)) &&
    measurements.some(({ side }) => sides.includes(side)),
);
if (scenarios.length === 0) program.error("None of these scenarios measures any of these sides.");
if (process.platform !== "linux")
  program.error("The benchmark needs Linux: it reads memory and CPU time from /proc.");

closeScopesOnExit();
const [before, elapsed] = [conditions(), stopwatch()];
const outcomes = await measureAll({ scenarios, sides, quick, repeat }, console.error);
const results = scenarios.map((scenario) => resultOf(scenario, outcomes, quick, before));
console.log(`\n${tableOf(results)}`);

// npm runs scripts in the package's folder, wherever it was called from.
const report = json ? path.resolve(process.env.INIT_CWD ?? ".", json) : inRepo("bench/dist/results.json");
writeFileSync(report, `${JSON.stringify(results, null, 2)}\n`);
console.error(`\nTook ${(elapsed() / 60).toFixed(1)} minutes. The JSON report is ${report}`);
if (write) publish(inRepo("docs"), results, NAMES);
process.exitCode = results.some(hasFailure) ? 1 : 0;
