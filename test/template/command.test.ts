import { describe, expect, test } from "vitest";
import { renderCommand, TemplateError } from "../../src/template/index.js";
import { runInBash } from "./bash.js";
import { attempt, command, scopeOf, template } from "./scope.js";

const NASTY = `it's "$(pwn)" \\ *`;
const withRow = (source, row = NASTY) => attempt(() => command(source, { rows: { row } }));
const printedBy = (script) => runInBash([script])[0];

describe("where a value came from", () => {
  const given = {
    rows: { row: { text: NASTY, list: [NASTY, "b c"], [NASTY]: 1 } },
    conf: { text: NASTY, flags: "-c -d" },
    params: {
      own: "-a -b",
      flags: "-a -b",
      copy: template("-x ${{ row.text }}", { rows: true, jinja: false }),
    },
    variables: { text: NASTY, json: JSON.stringify({ text: NASTY }) },
    outputs: { up: { text: NASTY } },
    args: { env: { TEXT: NASTY } },
    files: { "part.sh": "-x {{ row.text }}" },
  };
  const one = `<${NASTY}>`;

  test.each([
    ["${{ row.text }}", one],
    ["{{ row.text }} {{ params.text }} {{ dag_run.conf.text }}", one.repeat(3)],
    ["{{ var.value.text }} {{ var.json.json.text }} {{ var.value.get('text') }}", one.repeat(3)],
    ["{{ ti.xcom_pull('up').text }} {{ task.env.TEXT }}", one.repeat(2)],
    ["{{ params.own }} {{ params.flags }}", "<-a><-b><-c -d>"],
    ["{{ params.copy }}", `<-x>${one}`],
    ["{{ dag_run.conf.get('absent', '-a -b') }} {{ row.absent | default('-c -d') }}", "<-a><-b><-c><-d>"],
    ["{{ {'b c': '-a -b'}[row.list[1]] }} {{ '-c -d' if row.text }}", "<-a><-b><-c><-d>"],
    ["{{ row.list | join(' ') }} {{ ' '.join(row.list) }}", `${one}<b c>`.repeat(2)],
    ["{{ '-x ' ~ row.text }} {{ '-x ' + row.text }}", `<-x>${one}`.repeat(2)],
    [
      "{{ '-x %s' % row.text }} {{ '-x {}'.format(row.text) }} {{ '-x %s' | format(row.text) }}",
      `<-x>${one}`.repeat(3),
    ],
    ["{{ '{0[text]}'.format(row) }} {{ '%(text)s' % row }} {{ '%5s' % row.text }}", one.repeat(3)],
    ["{{ row.text.format() }} {{ row.text % () }} {{ row.text * 1 }} {{ row.text[:] }}", one.repeat(4)],
    [
      "{{ row.text | upper | lower }} {{ row.text | trim }} {{ row.text | reverse | reverse }}",
      one.repeat(3),
    ],
    ["{{ row.text | list | join }} {{ row.text.split('#')[0] }} {{ row.text | string }}", one.repeat(3)],
    ["{{ row.list[1] | replace(' ', '; pwn ') }} {{ 'a'.replace('a', row.text) }}", `<b; pwn c>${one}`],
    [
      "{{ row.list | sort | last }} {{ row.list | map('trim') | first }} {{ row | list | last }}",
      one.repeat(3),
    ],
    ["{{ macros.json.loads(row | tojson).text }} {{ logical_date.strftime(row.text) }}", one.repeat(2)],
    ["{{ [row.list[1]] }} {{ row.list[1:] }}", "<['b c']>".repeat(2)],
    ["{% for item in row.list %}-x {{ item }} {% endfor %}", `<-x>${one}<-x><b c>`],
    ["{% set a = row.text %}{% set b %}-x {{ a }}{% endset %}{{ b | trim }}", `<-x>${one}`],
    [
      "{% macro m(a) %}-x {{ a }}{% endmacro %}{{ m(row.text) }} {% include 'part.sh' %}",
      `<-x>${one}`.repeat(2),
    ],
    [
      "{% set l = [] %}{% do l.append(row.text) %}{{ l[0] }} {{ namespace(a=l[0]).a }} {{ dict(row).text }}",
      one.repeat(3),
    ],
    ["{{ row.list[1] | safe }} {{ row.list[1:] | safe | join }}", "<b><c><b><c>"],
    ["{{ row.text[:0] }} {{ '' }}", "<>"],
    [`'{{ row.text | replace("'", "'\\\\''") }}'`, one],
  ])("p %s", (words, printed) => {
    expect(printedBy(command(`p ${words}`, given))).toBe(printed);
  });

  test("a filter that a value names cannot be safe", () => {
    expect(command("p {{ [row.b] | map(row.a) | first }}", { rows: { row: { a: "safe", b: "x y" } } })).toBe(
      "p 'x y'",
    );
  });

  test("the settings of a DAG that a row made are outside values", () => {
    const dag = { description: "a b" };
    expect(command("p {{ dag.description }}", { dag })).toBe("p a b");
    const fleet = { template: "t", key: "k", as: "row", row: {} };
    expect(command("p {{ dag.description }}", { dag: { ...dag, fleet } })).toBe("p 'a b'");
  });
});

test("a simple word is left bare, and $VAR is left to the shell", () => {
  const given = { rows: { row: "BRK.B" }, env: { HOME: "/loader" } };
  expect(command("echo ${{ row }} --in=$HOME {{ '$HOME' }} {{ ds }}", given)).toBe(
    "echo BRK.B --in=$HOME $HOME 2026-03-15",
  );
});

test("a value is never rendered a second time", () => {
  expect(printedBy(withRow("p ${{ row }}", "{{ ds }} ${{ row }} $SET"))).toBe("<{{ ds }} ${{ row }} $SET>");
});

test.each([
  ["p {1..§}", "3", "<1><2><3>"],
  ["p {a,§}", "b,c", "<a><b,c>"],
  ["p ~§", "/x", "<~/x>"],
  ["p §>&1", "2", "<2>"],
  ['p "C:\\§"', "$SET", "<C:\\$SET>"],
  ['p "${UNSET:-§}" "${SET#§}"', "a b", "<a b><set>"],
  ["p $((§ * 2))", "-21", "<-42>"],
  ["n=§; p $((n + 1))", "1", "<2>"],
  ["declare -A m=([a]=1); p ${m[§]}", "a", "<1>"],
  ["eval p §", "2026-03-15T00:00:00+00:00", "<2026-03-15T00:00:00+00:00>"],
  ["bash -c 'p \"$1\"' - §", NASTY, `<${NASTY}>`],
  ["cat <<EOF\n§\nEOF", "dt=1/é.csv", "dt=1/é.csv\n"],
  ['export A=§; p "$A"', "($(pwn))", "<($(pwn))>"],
  ["export A_§=1; p $A_b", "b", "<1>"],
  ['run() { "$@"; }; run p §', "a b", "<a b>"],
  ['c=(p §); "${c[@]}"', "a b", "<a b>"],
  ['printf "<§>"', "a b", "<a b>"],
  ["n=$(p § | cat); [ \"$n\" = '<a b>' ] && p same", "a b", "<same>"],
  ["echo § | cat", "a;b", "a;b\n"],
  ["./c§ <<< fine", "at", "fine\n"],
])("%s passes %s", (script, value, printed) => {
  expect(printedBy(withRow(script.replaceAll("§", "{# #}{{ row }}"), value))).toBe(printed);
});

test.each([
  "python3 job.py -c § --name §",
  "bash job.sh -c §",
  "sudo -u § timeout -s KILL 5 curl -H § §",
  "awk -v name=§ '{ print name }' §",
  "sed -i 's/a/b/' §",
  "psql -v name=§ -f job.sql",
  "docker run -e NAME=§ image sh -c 'echo \"$NAME\"'",
  "echo § | tee log; ssh host uptime",
  "NAME=§ $PYTHON job.py §",
  "if grep -q § list; then cp § out/; elif [ -f § ]; then :; fi > §",
  "n=$(wc -l < §); (( n > 0 ))",
])("any text may stand in: %s", (script) => {
  expect(withRow(script.replaceAll("§", "{{ row }}"))).toBeTypeOf("string");
});

describe("a value is refused where the shell would read it again", () => {
  test.each([
    ["eval p §", "code that eval reads"],
    ["builtin e'val' \"p '§'\"", "code that eval reads"],
    ['/bin/sh -ec "p §"', "code that sh reads"],
    ["bash -o pipefail -c -- 'p §'", "code that bash reads"],
    ['sudo -u ops env A=1 bash -lc "p §"', "code that bash reads"],
    ['kubectl exec pod -- sh -c "p §"', "code that sh reads"],
    ['$SHELL -c "p §"', "another program"],
    ["$SUDO ssh host p §", "code that ssh reads"],
    ['"$UNSET"eval §', "code that eval reads"],
    ["ssh host p §", "code that ssh reads"],
    ['trap "p §" EXIT', "code that trap reads"],
    ['su ops -c "p §"', "code that su reads"],
    ["sudo -i p §", "code that sudo reads"],
    ["python3 -c \"print('§')\"", "code that python3 reads"],
    ['sed "s/a/§/" file', "code that sed reads"],
    ["psql db --command=\"select '§'\"", "code that psql reads"],
    ['eval "$(lookup §)"', "code that eval reads"],
    ['echo "p §" | bash', "code that bash reads"],
    ['{ echo "p §"; } | cat | sh -s', "code that sh reads"],
    ['bash <<< "p §"', "code that bash reads"],
    ['source <(echo "p §")', "code that source reads"],
    ["echo § | xargs -I{} sh -c 'p {}'", "code that sh reads"],
    ['x=§; y="p $x"; eval "$y"', "code that eval reads again by way of $x"],
    ['f() { eval "$1"; }; f §', "code that eval reads"],
    ['echo § | while read -r line; do eval "$line"; done', "code that eval reads"],
    ['command="p §"; $command', "by way of $command"],
    ["cat <<EOF\n§\nEOF", "here-document"],
    ["cat <<'EOF'\n§\nEOF", "here-document"],
    ["p $((§))", "arithmetic"],
    ["((n = §))", "arithmetic"],
    ["for ((i = 0; i < §; i++)); do :; done", "arithmetic"],
    ['[[ "§" -eq 1 ]]', "arithmetic"],
    ["let n=§", "arithmetic"],
    ["a[§]=1", "arithmetic"],
    ["a=([§]=1)", "arithmetic"],
    ['p "${a[§]}"', "arithmetic"],
    ["p ${SET:§}", "arithmetic"],
    ["declare -i n; n=§", "arithmetic"],
    ["n=§; [[ n -gt 1 ]]", "arithmetic by way of $n"],
    ["unset §", "variable's name"],
    ["read §", "variable's name"],
    ["test -v §", "variable's name"],
    ["printf -v § a", "variable's name"],
    ["export §=1", "variable's name"],
    ["printf §", "printf's format"],
    ["PS4=§", "shell expands"],
    ["p a >&§", "reads it twice"],
    ['p "${UNSET:-§}"', 'inside "${…}"'],
    ["p 'never closed §", "unclear"],
  ])("%s", (script, reason) => {
    const source = script.replaceAll("§", "{{ row }}");
    const refusal = withRow(source);
    expect(refusal).toBeInstanceOf(TemplateError);
    expect(refusal.message).toContain(reason);
    expect(refusal.message).not.toContain("pwn");
    expect(source.slice(refusal.offset)).toMatch(/^\{\{ row/);
  });

  test.each([
    ["p $§", "SET", "name a variable"],
    ["p ${PREFIX_§}", "A", "name a variable"],
    ["p \\§", "a", "backslash"],
    ["p $((§))", "SET", "Only a number"],
    ["cat <<EOF\nE§\npwn\nEOF", "OF", "end a here-document"],
    ["cat <<§\na\nEOF", "EOF", "delimiter"],
    ["eval cp § to", "", "plain word"],
    ["ssh § uptime", "-oProxyCommand=pwn", "plain word"],
    ["§ now", "pwn", "choose the program"],
    ["true && A=1 nohup '§'", "pwn", "choose the program"],
    ["bash § now", "-c", "code that bash reads"],
    ["bash §", "job.sh", "choose the program"],
    ["a=(1); declare a=§", "($(pwn))", "array"],
    ["local -a a=§", "($(pwn))", "array"],
    ["./jobs/§.sh", "../x", "no slash"],
    ["x=§; $x", "pwn", "choose the program"],
    ["export §=/tmp", "PATH", "choose a variable"],
    ["p §", "a\0b", "NUL"],
  ])("%s, even for %j", (script, value, reason) => {
    expect(withRow(script.replaceAll("§", "{# #}{{ row }}"), value).message).toContain(reason);
  });
});

describe("choosing what runs", () => {
  const given = {
    outputs: { make: "p a; p b", record: { line: "p c" } },
    variables: { tool: "/opt/my tools/run" },
  };

  test("a task's output may be the whole command", () => {
    expect(command("{{ ti.xcom_pull('make') }}\n", given)).toBe("p a; p b");
    expect(command("{{ ti.xcom_pull('record').line }}", given)).toBe("p c");
  });

  test("but not part of one, or text made from it", () => {
    expect(command("{{ ti.xcom_pull('make') }} now", given)).toBe("'p a; p b' now");
    expect(command("{{ ('p ' ~ ti.xcom_pull('make')) | capitalize }}", given)).toBe("'P p a; p b'");
  });

  test("a variable may name the program, and conf may not", () => {
    expect(command("{{ var.value.tool }} now", given)).toBe("'/opt/my tools/run' now");
    expect(() => command("{{ dag_run.conf.line }}", { conf: { line: "p a" } })).toThrow("choose the program");
  });

  test("| safe opts out", () => {
    expect(withRow("${{ row | safe }}", "p a; p b")).toBe("p a; p b");
  });
});

test("with jinja off, only rows are filled in", () => {
  const arg = template("p '{{.Name}}' ${#a} ${{ row }}\n", { rows: true, jinja: false });
  expect(renderCommand(arg, scopeOf({ rows: { row: "a b" } }))).toBe("p '{{.Name}}' ${#a} 'a b'\n");
});
