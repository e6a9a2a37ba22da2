import { expect, test } from "vitest";
import { exportFiles } from "./support.js";

async function exportTask(task) {
  const dag = {
    params: { flags: "-v" },
    for_each: { rows: [{ id: "a", name: "{{ x }}" }], key: "id" },
    tasks: { t: task },
  };
  const { text, errors } = await exportFiles({
    "a.yml": JSON.stringify({ "${{ row.id }}": dag }),
    "q.sql": "select '{{ run_id }}'",
  });
  const [, literal] = /Template\(\s*((["']).*\2),?\s*\)/.exec(text("dag_a.py")) ?? [];
  return { errors, text: text("dag_a.py"), source: literal?.slice(1, -1).replace(/\\(.)/g, "$1") };
}

test.for([
  ["echo {{ ds }} ${{ row.name }}", "echo {{ ds }} {{ row.name | in_shell }}"],
  ["echo \"{{ dag_run.conf['a'] }}\"", "echo \"{{ dag_run.conf['a'] | in_shell('double') }}\""],
  ["echo {{ params.flags }}", "echo {{ params.flags | in_shell(params=['flags']) }}"],
  ["echo {{ row.name or row.id -}} .", "echo {{ (row.name or row.id) | in_shell -}} ."],
  ["echo {{ row.name | safe }}", "echo {{ row.name | safe }}"],
  ["echo {{ row.name | list | join(' ') }}", "echo {{ row.name | list | map('in_shell') | join(' ') }}"],
  ["{% set n = row.name %}echo {{ n }}", "{% set n = row.name %}echo {{ n | in_shell }}"],
  ["sh -c 'echo {{ row.name }}'", "sh -c 'echo {{ row.name | in_shell('single', only=['plain']) }}'"],
  ["echo {{ '\"' }}{{ row.name }}\"", "echo {{ '\"' }}{{ row.name | in_shell('double') }}\""],
  ["{{ ti.xcom_pull('t') }}", "{{ ti.xcom_pull('t') }}"],
  ["{{ dag_run.conf.tool }} x", "{{ dag_run.conf.tool | in_shell(bare_if='', only=['nothing']) }} x"],
  ["echo {${{ row.name }}}", "echo {{ '{' }}{{ row.name | in_shell(bare_if='') }}}"],
])("the command %s", async ([run, source]) => {
  expect(await exportTask({ run })).toMatchObject({ errors: [], source });
});

test.for([
  [
    { operator: "sqlite", sql: "select {{ row.name }} from t_{{ row.id }}" },
    "select {{ row.name | in_sql }} from t_{{ row.id | in_sql('word') }}",
  ],
  [{ operator: "postgres", sql: "q.sql" }, "select '{{ run_id | in_sql(\"'\") }}'"],
  [{ operator: "own.Ssh", command: "ls {{ run_id }}" }, "ls {{ run_id | in_shell }}"],
  [{ operator: "own.Pod", cmds: ["sh", "-c"], arguments: ["ls {{ run_id }}"] }, "ls {{ run_id | in_shell }}"],
  [{ operator: "own.Query", sql: "q.sql" }, "select '{{ run_id | in_sql(\"'\") }}'"],
  [{ operator: "http", endpoint: "a/${{ row.name }}" }, "a/{{ row.name | in_url }}"],
  [{ operator: "s3_delete", bucket: "b", prefix: "a/${{ row.name }}" }, "a/{{ row.name | in_prefix }}"],
])("%j", async ([task, source]) => {
  expect(await exportTask(task)).toMatchObject({ errors: [], source });
});

test.for([
  [{ run: "copy {{ '--to ' ~ row.name }}" }, /mixes your own code/],
  [{ run: "echo {{ dag_run.conf.get('a', '-x -y') }}" }, /mixes your own code/],
  [{ run: 'echo {% if ds %}"{% endif %}{{ row.name }}{% if ds %}"{% endif %}' }, /depends on the way/],
  [{ run: "{% macro m(a) %}{{ a }}{% endmacro %}echo {{ m(row.name) }}" }, /cannot follow/],
  [{ operator: "postgres", sql: "select $$ {{ row.name }} $$" }, /bare or in plain quotes/],
  [
    { operator: "s3_upload", dest_key: "s3://b/k", filename: "{{ dag_run.conf.file }}" },
    /could name any file/,
  ],
])("refuses %j", async ([task, message]) => {
  expect((await exportTask(task)).errors).toEqual([expect.stringMatching(message)]);
});

test("Airflow does not render a row's text", async () => {
  const { text } = await exportTask({ call: "m.f", args: { name: "${{ row.name }}", id: "${{ row.id }}" } });
  expect(text).toContain('op_kwargs={"name": Text("{{ x }}"), "id": "a"}');
});

test("another's operator gets the author's file names as they are, and never a row's", async () => {
  const files = {
    "a.yml": `\${{ row.id }}:
  for_each: { rows: [{ id: a, file: theirs.yaml }], key: id }
  tasks: { t: { operator: own.Apply, one: mine.yaml, other: "\${{ row.file }}" } }`,
  };
  const { text, warnings } = await exportFiles(files);
  expect(text("dag_a.py")).toMatch(/one="mine.yaml".*"other": Text\("theirs.yaml"\)/s);
  expect(warnings).toEqual([expect.stringMatching(/runs "other" as a command or as SQL/)]);
});
