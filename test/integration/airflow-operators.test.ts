import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { runDag } from "../../src/testing/index.js";
import { httpServer, NASTY } from "../operators/support.js";
import { cliProject } from "../support/cli.js";
import { isAlive } from "../support/executor-rig.js";
import { startPostgres, startS3 } from "../support/services.js";

const FOLDER = fileURLToPath(new URL("../fixtures/airflow-operators", import.meta.url));
const CONF = `{{ var.value.hidden }} $(echo ran) "it's"`;
const BAIT = `{{ var.value.hidden }} $HOME'; echo "x" notes.txt`;
const DAY = "2026-03-15";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => {
  [postgres, s3] = await Promise.all([startPostgres(), startS3()]);
  await postgres.query("create table people (name text)");
  await postgres.query("insert into people values ($1), ($2), ('other')", [NASTY, "O'Brien {{ ds }}"]);
});
afterAll(() => Promise.all([postgres?.stop(), s3?.stop()]));

/** Takes every message, and keeps the lines that it is sent. */
async function smtpServer() {
  const lines = [];
  const server = createServer((socket) => {
    let isInMessage = false;
    socket.on("error", () => {}).write("220 ready\r\n");
    createInterface({ input: socket }).on("line", (line) => {
      lines.push(line);
      if (isInMessage && line !== ".") return;
      isInMessage = /^data$/i.test(line);
      socket.write(isInMessage ? "354 go on\r\n" : /^quit/i.test(line) ? "221 bye\r\n" : "250 ok\r\n");
    });
  }).listen(0, "127.0.0.1");
  await once(server.unref(), "listening");
  return { port: server.address().port, lines };
}

const home = mkdtempSync(join(tmpdir(), "dagfleet-home-"));
vi.stubEnv("HOME", home).stubEnv("AIRFLOW_HOME", undefined);
afterAll(() => rmSync(home, { recursive: true }));

describe.each([3, 2])("on Airflow %i", (major) => {
  const python = process.env[`EXPORT_AIRFLOW_${major}_PYTHON`];
  if (!python) throw new Error(`Set EXPORT_AIRFLOW_${major}_PYTHON, as the scripts in .ci/install do`);

  const run = (dag, options) =>
    runDag(join(FOLDER, `${dag}.yml`), dag, { python, logicalDate: DAY, ...options });
  const failuresOf = ({ tasks }, expected = []) =>
    tasks
      .filter(({ state, taskId }) => state === "failed" && !expected.includes(taskId))
      .map(({ taskId, log }) => `${taskId}: ${log}`)
      .join("\n");

  describe("a user's own classes", () => {
    let ended: Awaited<ReturnType<typeof run>>;
    const results = (id) => ended.instances(id).map(({ result }) => result);
    beforeAll(async () => {
      vi.stubEnv("OTHER_PYTHON", python);
      ended = await run("own", {
        conf: { text: CONF },
        connections: { db: "postgres://me:very-secret-word@127.0.0.1/db" },
        variables: { colour: "teal", hidden: "leaked" },
      });
    });

    test("fail only where they are meant to", () => {
      expect(failuresOf(ended, ["pasted", "letter", "failer", "hanger", "late", "deferred", "overdue"])).toBe(
        "",
      );
    });

    test("have their template fields and files rendered, objects built, and default_args applied", () => {
      expect(ended.task("fields").result).toEqual([`on ${DAY}`, DAY, "{{ ds }}", "north"]);
      expect(ended.task("file").result).toBe(`From a file, on ${DAY}`);
    });

    test("get rows, conf and outputs as data, when mapped and in lanes too", () => {
      expect(ended.task("data").result).toEqual([BAIT, CONF]);
      expect(results("mapped")).toEqual([DAY, `From a file, on ${DAY}`, BAIT]);
      expect(results("lane")).toEqual(["{{ ds }}", "notes.txt"]);
      expect(ended.task("shell").result).toBe(CONF);
      expect(ended.task("pod").result).toBe(`${CONF} ${CONF}\n`);
      expect(results("choice")).toEqual(["chosen"]);
    });

    test("cannot make code of an outside value in a field that they build", () => {
      expect(ended.task("greeter").result).toBe(`${CONF} ${DAY}`);
      expect(ended.task("pasted").error).toMatch(/pastes "name" into its bash_command/);
      expect(ended.task("letter").error).toMatch(/makes a template of its own for text/);
    });

    test("read connections, variables and outputs, and write outputs and a masked log", () => {
      const { result, log } = ended.task("reader");
      expect(result).toEqual(["teal", BAIT, 2, true, true]);
      expect(log).toMatch(/ INFO \S+ signing in with \*\*\*\n$/);
      expect(ended.task("extra").result).toBe(7);
    });

    test("skip, fail for good, and tidy up after a time-out", () => {
      expect(ended.task("skipper").state).toBe("skipped");
      expect(ended.task("failer")).toMatchObject({
        tries: 1,
        error: expect.stringMatching(/never \(ops.py:/),
      });
      expect(ended.task("hanger").error).toMatch(/Timed out/);
      expect(ended.task("hanger").log).toContain("cancelled the remote job");
      expect(ended.task("overdue")).toMatchObject({
        error: expect.stringMatching(/Timed out/),
        log: expect.stringContaining("Waiting for Step"),
      });
    });

    test("branch and short-circuit", () => {
      expect(ended.states).toMatchObject({
        chosen: "success",
        passed_over: "skipped",
        gate: "success",
        child: "skipped",
        grandchild: "skipped",
      });
    });

    test("sense in both modes, until their timeout", () => {
      expect(ended.task("poker").result).toEqual([3, 0]);
      expect(ended.task("returner")).toMatchObject({ result: [1, 2], tries: 1 });
      expect(ended.task("soft").state).toBe("skipped");
      expect(ended.task("late")).toMatchObject({ state: "failed", tries: 1 });
    });

    test("defer to triggers, and resume", () => {
      expect(ended.instances("deferred")).toMatchObject([
        { result: ["first", "second"] },
        { state: "skipped" },
        { error: expect.stringContaining("Trigger timeout") },
        { state: "failed", log: expect.stringContaining("the trigger broke") },
      ]);
    });

    test("a decorator takes its own arguments, and gives the function the rest", () => {
      expect(results("decorated")).toEqual([[42, DAY]]);
    });
  });

  test("a cancel lets running and deferred operators tidy up, retries none, and leaves no process", async () => {
    const copies = ["ops.py", "stoppable.py", "stopped.yml"].map((name) => [
      `dags/${name}`,
      readFileSync(join(FOLDER, name), "utf8"),
    ]);
    const project = cliProject(Object.fromEntries(copies));
    const steps = () =>
      ["job", "deferred", "sensor", "shell"].map((id) => project.read(`${id}.steps`).trim());
    const running = project.start("run", "stopped", "--json", "--python", python);
    await vi.waitFor(() => expect(steps()).not.toContain(""), { timeout: 300_000 });
    const pid = steps().at(-1);
    running.child.kill("SIGINT");
    expect((await running.ended).json.state).toBe("failed");
    expect(steps()).toEqual(["began killed", "began cleaned killed", "began", pid]);
    expect(isAlive(Number(pid))).toBe(false);
  });

  test("a row's list gives a field that is code only plain words", async () => {
    const ended = await runDag(join(FOLDER, "rows.yml"), "rows_a", { python });
    expect(ended.tasks).toMatchObject([
      { result: "plain" },
      { error: expect.stringContaining("plain word") },
    ]);
  });

  test("providers' operators work on real servers, and leave nothing in the home folder", async () => {
    const [http, smtp] = [await httpServer(), await smtpServer()];
    const bucket = `made-by-${major}`;
    const ended = await run("providers", {
      conf: { name: NASTY, bucket },
      connections: {
        db: postgres.url,
        aws_default: s3.connection,
        http_default: http.url,
        smtp_default: `smtp://127.0.0.1:${smtp.port}?disable_ssl=true&disable_tls=true`,
      },
    });
    expect(failuresOf(ended)).toBe("");
    expect(ended.state).toBe("success");
    expect(ended.task("handled").result).toBe(NASTY);
    expect(ended.task("decorated").result).toEqual([[6, NASTY]]);
    expect(await s3.text(bucket, `${DAY}.txt`)).toBe("ok");
    expect(ended.task("deferred")).toMatchObject({
      result: "ok",
      log: expect.stringContaining("HttpTrigger"),
    });
    expect(http.at("/people").map(({ url }) => decodeURIComponent(url))).toEqual([`/people/${NASTY}`]);
    expect(smtp.lines).toContain(`Subject: Loaded ${DAY}`);
    expect(readdirSync(home)).toEqual([]);
  });

  test("check finds what a class does not take, and the provider that is missing", async () => {
    const project = cliProject({
      "dags/ops.py": readFileSync(join(FOLDER, "ops.py"), "utf8"),
      "dags/plain.py": readFileSync(join(FOLDER, "plain.py"), "utf8"),
      "dags/a.yml": `a:
  tasks:
    misspelt:
      operator: ops.Echo
      txet: hello
    bare: { operator: ops.Patient }
    absent: { operator: ops.Ecko }
    decorated: { decorator: task.virtualenv, python_callable: plain.double, n: 1, requirments: [] }
    chosen:
      for_each: { rows: [x] }
      decorator: task.virtualenv
      python_callable: plain.double
      requirements: ["\${{ row }}"]
    pod: { operator: airflow.providers.cncf.kubernetes.operators.pod.KubernetesPodOperator }
    fine: { operator: airflow.providers.smtp.operators.smtp.EmailOperator, to: a, subject: b, html_content: c }
`,
    });
    const { json } = await project.run("check", "--json", "--python", python);
    expect(json.diagnostics.map(({ line, message }) => `${line} ${message}`)).toEqual([
      '5 Echo takes no argument "txet". Did you mean "text"?',
      '6 Patient needs the argument "until", and the task does not give it.',
      expect.stringMatching(/^7 ops.Ecko cannot be loaded.*Did you mean "Echo"/),
      expect.stringMatching(/^8 Neither .* "requirments". Did you mean "requirements"/),
      expect.stringMatching(/^13 A row cannot give a decorator its "requirements"/),
      expect.stringMatching(/^14 .* needs apache-airflow-providers-cncf-kubernetes, which/),
    ]);
  });
});
