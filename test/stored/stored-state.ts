import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import AdmZip from "adm-zip";
import { expect, vi } from "vitest";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";

const REPORT = `[[1180591620717411303424, 1.0, (1, 2), datetime.date(2026, 3, 15), 'é\\x00'], 20000, 'drowssap-laer-a-ton', [1, 'two'], [5, 3, 4]]`;

export const VERSIONS = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

/** The DAGs, with the state of `version` if one is given. */
export function storedProject(version) {
  const project = cliProject();
  cpSync(join(import.meta.dirname, "project"), project.folder, { recursive: true });
  if (version) new AdmZip(join(import.meta.dirname, version, "state.zip")).extractAllTo(project.folder);
  return project;
}

/** All that was stored reads as it did, and both a failed run and a queued one can be finished. */
export async function expectWhole(version, project) {
  const facts = JSON.parse(readFileSync(join(import.meta.dirname, version, "facts.json"), "utf8"));
  for (const { command, json } of facts.printed)
    expect((await project.run(...command, "--json")).json, command.join(" ")).toMatchObject(json);

  const server = await startServer(project, { env: { IS_MENDED: "1" } });
  const { items: dags } = (await server.as(facts.token).get("/dags")).json;
  expect(Object.fromEntries(dags.map(({ dag_id, paused }) => [dag_id, paused]))).toEqual(facts.paused);
  expect((await server.get("/audit")).json.items.map(({ action }) => action)).toContain("unpause");

  const { json: retried } = await project.run("retry", facts.failedRun, "--json");
  expect(retried.tasks.find(({ task_id }) => task_id === "report").return_value).toBe(REPORT);
  expect(retried.tasks.filter(({ tries }) => tries > 1)).toMatchObject([{ key: "süd", tries: 3 }]);

  // The queued run updates the asset once more. An update from before must not count again.
  const states = async (dagId) =>
    (await server.get(`/runs?dag_id=${dagId}`)).json.items.map(({ state }) => state);
  await vi.waitFor(async () => expect(await states("after_sales")).toEqual(["success", "success"]), 60_000);
  expect((await server.get(`/runs/${facts.queuedRun}`)).json.state).toBe("success");
}
