import { cpSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { convertProject, saveConversion } from "../../../src/compile/convert/index.js";
import { compileProject } from "../../../src/compile/index.js";
import { scratchFolder } from "../../support/scratch-folder.js";

const OLD_SPELLING =
  /^ *(schedule_interval|concurrency|\w+_secs?):|^ {2}timetable:|operator: "?airflow\.(operators|sensors|contrib)\./m;
const commentsOf = (text) => text.match(/(^| )#.*/gm)?.map((comment) => comment.trim());

test("dag-factory's own files compile to the same DAGs once converted, and keep their comments", async () => {
  const root = scratchFolder();
  cpSync(path.resolve("../shared/public/dag-factory"), root, { recursive: true });
  const env = { CONFIG_ROOT_DIR: path.join(root, "dev/dags"), PWD: root };
  const files = readdirSync(root, { recursive: true }).filter(
    (file) => /\.ya?ml$/.test(file) && !/defaults\.ya?ml$/.test(file),
  );
  let rewritten = 0;
  for (const name of files) {
    // Each alone, since many of them use the same DAG ids.
    const file = path.join(root, name);
    const options = { dags: file, within: file, env, airflow3Names: true };
    const meaning = async () => {
      const { dags, diagnostics } = await compileProject(options);
      const errors = diagnostics.filter(({ severity }) => severity === "error").length;
      return {
        errors,
        dags: dags.map(({ dag }) => ({ ...dag, templates: { ...dag.templates, airflow2Names: false } })),
      };
    };
    const [before, text] = [await meaning(), readFileSync(file, "utf8")];
    const { conversions, diagnostics } = await convertProject(options);
    conversions.forEach(saveConversion);
    rewritten += conversions.length;

    const now = readFileSync(file, "utf8");
    expect(await meaning(), name).toEqual(before);
    expect(commentsOf(now), name).toEqual(commentsOf(text));
    // One file has tasks under `vars`, a key that nothing reads.
    if (diagnostics.length === 0) expect(now.replace(/^ {2}vars:.*/ms, ""), name).not.toMatch(OLD_SPELLING);
    expect((await convertProject(options)).conversions, name).toEqual([]);
  }
  expect(rewritten).toBeGreaterThan(30);
});
