import { expect, test } from "vitest";
import { freshProject } from "./project.js";

test.for([
  ["market-data", 6],
  ["countries", 14],
  ["clients", 3],
  ["demo", 126],
])("check finds no error in %s before npm install", async ([template, dags]) => {
  const { json } = await freshProject(template).run("check", "--json");
  expect(json.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  expect(json.dags).toBe(dags);
});
