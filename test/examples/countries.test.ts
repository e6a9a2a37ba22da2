// The figures here are made up, in the layouts of the WHO's files.
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { loadDags } from "../../src/testing/index.js";
import { freshProject, inRepo } from "./project.js";

const HEADER = "Date_reported,Country_code,Country,New_deaths,Cumulative_deaths";
const ROWS = ["2020-01-12,RU,Russian Federation,,0", "2020-01-19,RU,Russian Federation,-2,1200"];
const CLEAN = [HEADER, ...ROWS, '2020-01-12,BQ,"Bonaire, Saba",1,1', "2020-01-12,NA,Namibia,3,3"].join("\n");
const RUSSIA =
  "Date_reported,Country_code,New_deaths,Cumulative_deaths\n2020-01-12,RU,,0\n2020-01-19,RU,-2,1200\n";

/** Calls the task once for each `[country, source]`, and gives what it wrote or its error. */
async function outcomes(cases) {
  const project = freshProject("countries");
  const dag = (country, n) => ({
    tasks: { count: { call: "./cases.py#count", args: { country, folder: project.path(`case${n}`) } } },
  });
  project.write({
    ...Object.fromEntries(cases.map(([, source], n) => [`case${n}/WHO-COVID-19-global-data.csv`, source])),
    "dags/cases.yml": JSON.stringify(
      Object.fromEntries(cases.map(([country], n) => [`case${n}`, dag(country, n)])),
    ),
    "dags/cases.py": `
import count_death
def count(country, folder):
    count_death.Variable = {"who_source": folder, "who_output": folder}
    return count_death.count_death(country)["file"]
`,
  });
  const { json } = await project.run("run", "case*", "--json");
  return cases.map((_, n) => {
    const [{ error, return_value }] = json.find(({ dag_id }) => dag_id === `case${n}`).tasks;
    return error ?? project.read(`case${n}/${return_value}`);
  });
}

test("the fleet and the dag-factory file make DAGs with the same settings", async () => {
  const { dags } = await loadDags(inRepo("examples/countries/dags"), {
    home: freshProject("countries").folder,
  });
  expect(dags).toHaveLength(14);
  for (const dag of dags) {
    expect(dag).toMatchObject({ maxActiveRuns: 1, maxActiveTasks: 1, runTimeoutSeconds: 600 });
    expect(JSON.stringify(dag.schedule)).toContain("*/10 * * * *");
    expect(dag.tasks).toMatchObject([{ retries: 1, retryDelaySeconds: 300 }]);
  }
});

test("both kinds of DAG read the local folder and write the same file", async () => {
  for (const dagId of ["deaths_ru", "covid_russia"]) {
    const project = freshProject("countries");
    project.write({ "data/WHO-COVID-19-global-data.csv": CLEAN });
    expect((await project.run("run", dagId)).status).toBe(0);
    expect(project.read("output/count_death_RU.csv")).toBe(RUSSIA);
    expect(existsSync(project.path("dags/count_death_RU.csv"))).toBe(false);
  }
});

test("a country in any spelling, and a file however it was saved, give the same rows", async () => {
  const resaved = [HEADER, ...ROWS].join("\r\n").replaceAll(",", ";").replace("1200", "1.200");
  const cases = [
    ["ru", CLEAN],
    ["russian federation", `\uFEFF${CLEAN.replaceAll(",C", ", C")}`],
    ["Russia", `WHO data\n\n${CLEAN.toUpperCase()}\n,,,,\n\n`],
    ["RU", resaved.replace(/2020-01-(\d\d)/g, "$1/01/2020")],
    ["RU", resaved.replace(/2020-01-(\d\d)/g, "1/$1/2020")],
    ["RU", resaved.replace(/2020-01-(\d\d)/g, "$1 Jan 2020").replace(";-2", ";(2)")],
    ["RU", Buffer.from(`\uFEFF${resaved.replaceAll(";", "\t")}`, "utf16le")],
  ];
  expect(await outcomes(cases)).toEqual(cases.map(() => RUSSIA));
});

test("Namibia is a country, and what cannot be read is an error that says why", async () => {
  const cases = [
    ["NA", CLEAN, "2020-01-12,NA,3,3"],
    ["Spain", CLEAN, 'no rows for "Spain"'],
    ["RU", "<html>Moved</html>", "no header with the columns"],
    ["RU", CLEAN.replace("1200", "many"), 'csv:3: "many" is not a whole number'],
    ["RU", `${CLEAN}\n2020-01-26,RU`, "csv:6: the row has 2 cells"],
    ["RU", `${HEADER}\n05/01/2020,RU,Russia,1,1`, "the day or the month first"],
    ["Russia", `${HEADER}\n2020-01-05,../x,Russia,1,1`, "is not a country code"],
  ];
  expect(await outcomes(cases)).toEqual(cases.map(([, , text]) => expect.stringContaining(text)));
});
