import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";

function committedFleet() {
  const project = cliProject({
    "data/rows.csv": "name\nx\ny\n",
    "dags/f.yml":
      "f_${{ row.name }}:\n  for_each: { rows: ../data/rows.csv, key: name }\n  tasks: { t: { run: echo } }",
  });
  project.write({ "dags/absolute.yml": `a: { tasks: { t: { call: "${project.path("dags/t.py")}#f" } } }` });
  commitAll(project.folder);
  return project;
}

test("a plan against a git ref reads that commit's own rows, and leaves the repository alone", async () => {
  const project = committedFleet();
  project.write({ "data/rows.csv": "name\nx\nz\n" });
  git(project.folder, ["add", "data"]);
  const state = git(project.folder, ["status", "--porcelain"]);
  const { status, json } = await project.run("plan", "--against", "main", "--json");
  expect(status).toBe(0);
  expect(json).toMatchObject({ added: [{ dag_id: "f_z" }], changed: [], removed: [{ dag_id: "f_y" }] });
  expect(git(project.folder, ["status", "--porcelain"])).toBe(state);
});

test("a ref is never an option to git", async () => {
  const project = committedFleet();
  for (const ref of [`--output=${project.path("written")}`, "--help", "main; touch written"]) {
    const { status, stderr } = await project.run("plan", `--against=${ref}`);
    expect([status, stderr]).toEqual([2, expect.stringContaining("is neither a path nor a git ref")]);
  }
  expect(git(project.folder, ["status", "--porcelain"])).toBe("");
});

test("a name that is both a folder and a branch is refused, with a spelling for each", async () => {
  const project = committedFleet();
  project.write({ "main/note.txt": "" });
  expect((await project.run("plan", "--against", "main")).stderr).toContain("Write ./main, or main^0");
  expect((await project.run("plan", "--against", "./main", "--json")).json.added).toHaveLength(3);
  expect((await project.run("plan", "--against", "main^0", "--json")).json.added).toEqual([]);
});

test("git applies the patch that convert prints, with the same result as --write", async () => {
  const dag = (id, gap) =>
    `${id}:\n  schedule_interval: "@daily"\n${"  # note\n".repeat(gap)}  default_args:\n    provide_context: true\n    execution_timeout_secs: 5`;
  const text = [0, 1, 5, 6, 7, 20].map((gap) => dag(`d${gap}`, gap)).join("\n");
  const files = { "dags/a.yml": text, "dags/with space.yml": `${dag("crlf", 9)}\n`.replaceAll("\n", "\r\n") };
  const [patched, written] = [cliProject(files), cliProject(files)];
  const [{ stdout }] = await Promise.all([patched.run("convert"), written.run("convert", "--write")]);
  git(patched.folder, ["apply"], stdout);
  for (const file of Object.keys(files)) {
    expect(patched.read(file)).toBe(written.read(file));
    expect(patched.read(file)).not.toContain("schedule_interval");
  }
});
