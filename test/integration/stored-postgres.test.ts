import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { afterAll, test } from "vitest";
import { expectWhole, storedProject, VERSIONS } from "../stored/stored-state.js";
import { startPostgres } from "../support/services.js";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

test.each(VERSIONS)("a PostgreSQL database of %s opens whole", async (version) => {
  const [project, url] = [storedProject(version), await postgres.newDatabase()];
  execFileSync("psql", ["--quiet", "--set=ON_ERROR_STOP=1", "--file", project.path("postgres.sql"), url]);
  for (const name of ["dagfleet.db", "runs"]) rmSync(project.path(`.dagfleet/${name}`), { recursive: true });
  await expectWhole(version, project.withEnv({ DAGFLEET_DB: url }));
});
