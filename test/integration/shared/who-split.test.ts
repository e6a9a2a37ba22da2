import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { cliProject } from "../../support/cli.js";

const WHO = path.resolve("../shared/public/market/who/who-2025-weekly.csv");
const COUNTRIES = {
  NA: "Namibia",
  AU: "Australia",
  CI: "Côte d'Ivoire",
  BQ: '"Bonaire, Sint Eustatius and Saba"',
  NO: "Norway",
};

test("a fleet from a table of countries splits the WHO file, Namibia included", async () => {
  const project = cliProject({
    "dags/countries.csv": ["code,name", ...Object.entries(COUNTRIES).map((row) => row.join())].join("\n"),
    "dags/split.yml": `
who_\${{ row.code | lower }}:
  for_each: { rows: countries.csv, key: code }
  tasks:
    split: { call: ./split.py#split, args: { source: "${WHO}", code: "\${{ row.code }}" } }
    count: { run: "echo \${{ row.name }}: $(($(wc -l < \${{ row.code }}.csv) - 1))", dependencies: [split] }
`,
    "dags/split.py": `
import csv
def split(source, code):
    with open(source, encoding="utf-8", newline="") as whole, open(f"{code}.csv", "w", encoding="utf-8", newline="") as part:
        header, *rows = csv.reader(whole)
        own = [row for row in rows if row[1] == code]
        csv.writer(part).writerows([header, *own])
    return len(own)
`,
  });
  const { json } = await project.run("run", "who_*", "--json");
  const lines = readFileSync(WHO, "utf8").split("\n");
  for (const [code, name] of Object.entries(COUNTRIES)) {
    const rows = lines.filter((line) => line.split(",")[1] === code).length;
    const { tasks } = json.find(({ dag_id }) => dag_id === `who_${code.toLowerCase()}`);
    expect(tasks.map((task) => task.error ?? task.return_value)).toEqual([
      rows,
      `${name.replaceAll('"', "")}: ${rows}`,
    ]);
  }
  expect(project.read("NA.csv").trim().split("\n")).toHaveLength(1 + 283);
});
