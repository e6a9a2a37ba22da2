// `npm start`: runs the quickstart example as a user would, command by command.
import { execFileSync, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { styleText } from "node:util";

const CLI = resolve("dist/cli/main.js");
// The example's folder is a template for `dagfleet init`, so nothing is written into it.
const env = { ...process.env, DAGFLEET_DAGS: "examples/quickstart/dags", DAGFLEET_HOME: ".dagfleet" };
env.PYTHONDONTWRITEBYTECODE = "1";

function dagfleet(...args) {
  console.log(`\n${styleText("cyan", `$ dagfleet ${args.join(" ")}`)}`);
  const { status } = spawnSync(process.execPath, [CLI, ...args], { env, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

console.log("The quickstart example, in examples/quickstart. Its shops and orders are made-up sample data.");
dagfleet("list");
dagfleet("show", "best_sellers");
dagfleet("run");
const dags = JSON.parse(execFileSync(process.execPath, [CLI, "list", "--json"], { env, encoding: "utf8" }));
for (const { dag_id, fleet } of dags) dagfleet("logs", dag_id, fleet ? "announce" : "report");
console.log("\nTo make it your own: npm link, then dagfleet init ../my-project --template quickstart");
