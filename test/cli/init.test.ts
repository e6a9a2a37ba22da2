import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";

const schemaOf = (text) => /^# yaml-language-server: \$schema=(.*)/.exec(text)[1];

test("the starter project runs, also where npm init has made the folder CommonJS", async () => {
  const project = cliProject({ "package.json": '{ "name": "mine", "type": "commonjs" }' });
  expect((await project.run("init")).status).toBe(0);
  expect(project.read(".gitignore")).toContain(".dagfleet/");
  expect(JSON.parse(project.read(`dags/${schemaOf(project.read("dags/daylight.yml"))}`))).toHaveProperty(
    "definitions",
  );

  const [run, check] = await Promise.all([
    project.run("run", "--logical-date", "2026-06-21", "--json"),
    project.run("check", "--strict", "--json"),
  ]);
  expect([run.status, check.json.diagnostics]).toEqual([0, []]);
  expect(
    run.json.map(({ tasks }) => tasks.find(({ task_id }) => task_id === "announce").return_value),
  ).toEqual([
    expect.stringMatching(/^Oslo gets 18\.5 hours of daylight/),
    expect.stringMatching(/^Nairobi gets 11\.9 hours/),
    expect.stringMatching(/^Sydney gets 9\.7 hours/),
  ]);
});

test("no file is overwritten, and an installed schema is used where it is", async () => {
  const own = {
    ".gitignore": "*.log\n",
    "dags/cities.csv": "mine",
    "node_modules/dagfleet/schema/dagfleet.schema.json": "{}",
  };
  const project = cliProject(own);
  const { stdout } = await project.run("init");
  for (const [file, text] of Object.entries(own)) expect(project.read(file)).toBe(text);
  expect(stdout).toMatch(/^kept +\.gitignore.* Add \.dagfleet\/ to it$/m);
  expect(stdout).toMatch(/^kept +dags\/cities\.csv/m);
  expect(schemaOf(project.read("dags/daylight.yml"))).toBe(
    "../node_modules/dagfleet/schema/dagfleet.schema.json",
  );
  expect(existsSync(project.path("dagfleet.schema.json"))).toBe(false);
});

test("a template that is no example, or a file in the way, leaves nothing behind", async () => {
  const project = cliProject({ dags: "a file" });
  const [outside, blocked] = await Promise.all([
    project.run("init", "x", "--template", "../starter"),
    project.run("init"),
  ]);
  expect([outside.status, outside.stderr]).toEqual([2, expect.stringContaining("quickstart")]);
  expect([blocked.status, blocked.stderr]).toEqual([
    2,
    expect.stringContaining("is a file, where a folder is needed"),
  ]);
  expect(readdirSync(project.folder)).toEqual(["dags"]);
});

test("the quickstart example is listed, copied and run, and its fleet and its lanes agree on the takings", async () => {
  const project = cliProject();
  const [listed] = await Promise.all([
    project.run("init", "--template"),
    project.run("init", "demo", "--template", "quickstart"),
  ]);
  expect(listed.stdout).toMatch(/^quickstart +A fleet .* sample orders\.$/m);
  const { status, json } = await project.run("run", "--dags", "demo/dags", "--json");
  expect(status).toBe(0);

  const orders = project.read("demo/dags/sample-orders.csv").trim().split("\n").slice(1);
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const takings = sum(orders.map((line) => line.split(",")).map(([, , quantity, price]) => quantity * price));
  const results = (id) =>
    json
      .flatMap(({ tasks }) => tasks.filter(({ task_id }) => task_id === id))
      .map((task) => task.return_value);
  expect(sum(results("total").map((text) => Number.parseInt(text.replace(",", ""), 10)))).toBe(takings);
  expect(sum(results("product.total").map(([total]) => total))).toBe(takings);
});

test("an example ends by pointing to its packages and its README, and not to a run", async () => {
  const { stdout } = await cliProject().run("init", "prices", "--template", "market-data");
  const steps = stdout.split("Next:")[1];
  expect(steps).toMatch(/cd prices\s+npm install .*cat README\.md/s);
  expect(steps).not.toContain("dagfleet run");
});
