import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectionText, parseConnection } from "../../src/model/connection.js";
import { loadProject } from "../../src/project/load-project.js";
import { withStore } from "../../src/project/open-store.js";
import { textInFile } from "../../src/project/secret-files.js";
import { loadSettings } from "../../src/project/settings.js";
import { scratchFolder } from "../support/scratch-folder.js";

test.each([
  [
    "postgresql://me:p%40ss@Host:5432/db?sslmode=require&n=5",
    { type: "postgres", login: "me", password: "p@ss", port: 5432, extra: { sslmode: "require", n: 5 } },
  ],
  ["postgres://me:p@ss%@[::1]/db", { password: "p@ss%", host: "::1", schema: "db" }],
  ["http://https://me:pw@example.test:8443", { host: "https://example.test", port: 8443, password: "pw" }],
  [
    "aws://id:a%2Fb@/?endpoint_url=http%3A%2F%2Fh%3A1",
    { host: undefined, password: "a/b", extra: { endpoint_url: "http://h:1" } },
  ],
  ["my-type://?__extra__=%7B%22a%22%3A%5B1%5D%7D", { type: "my_type", extra: { a: [1] } }],
  [
    '{"conn_type": "sqlite", "host": "/tmp/a b.db", "port": null, "extra": "{\\"mode\\": \\"ro\\"}"}',
    { host: "/tmp/a b.db", extra: { mode: "ro" } },
  ],
])("%s is read, and survives being written in both forms", (text, fields) => {
  const connection = parseConnection("c", text);
  expect(connection).toMatchObject(fields);
  expect(parseConnection("c", connection.uri)).toEqual(connection);
  expect(parseConnection("c", connectionText(connection))).toEqual(connection);
});

test.each([
  "postgres://me:hunter/2@h/db",
  "postgres://me:12/hunter@h/db",
  "postgres://me:p@hunter/2@h/db",
  "postgres://me:hunter#2@h",
  '{"password": hunter}',
  "hunter",
])("%s is refused without being quoted", (text) => {
  expect(() => parseConnection("c", text)).toThrow(/^The connection "c" (?!.*hunter)/);
});

test("a number among the extras hides none of them from a driver that is given the URI", () => {
  const uri = "postgres://me:pw@h/db?sslmode=verify-full&connect_timeout=10";
  expect(parseConnection("c", uri).uri).toBe(uri);
  const odd = parseConnection("c", '{"extra": {"sslmode": "require", "a": "10", "b": true, "c": null}}');
  expect(odd.uri).toContain("sslmode=require");
  expect(parseConnection("c", odd.uri)).toEqual(odd);
});

const projectWith = (file, text) =>
  loadSettings(
    {},
    {},
    scratchFolder({
      "dagfleet.config.yml": `connections_file: dags/${file}\nvariables_file: dags/${file}`,
      [`dags/${file}`]: text,
    }),
  );

test.each([
  ["c.env", '\ufeff# Comment\r\n\r\nexport db = "postgres://me:0123@h/d?a=b"\r\n'],
  [
    "c.JSON",
    '{"db": {"conn_type": "postgres", "login": "me", "password": "0123", "host": "h", "schema": "d", "port": null, "extra": {"a": "b"}}}',
  ],
  [
    "c.yml",
    "bad: {prt: 1}\ndb:\n  Conn_Type: postgres\n  login: me\n  password: 0123\n  host: h\n  schema: d\n  extra_dejson: {a: b}",
  ],
  ["c.yaml", 'db:\n  uri: postgres://me:0123@h/d\n  extra: \'{"a": "b"}\''],
])("%s gives its connection, and is never read as DAGs", async (file, text) => {
  const settings = projectWith(file, text);
  expect(parseConnection("db", textInFile(settings, "connections", "db")).uri).toBe(
    "postgres://me:0123@h/d?a=b",
  );
  expect(await loadProject(settings)).toMatchObject({ dags: [], diagnostics: [] });
});

test.each([
  ["c.env", "a=1\nhunter", /c\.env:2: A line must be NAME=VALUE$/],
  ["c.env", "db=1\ndb=2", /c\.env:2: "db" is already set on line 1$/],
  ["c.yml", "a: 1\ndb: *hunter", /c\.yml:2: This is not valid(?!.*hunter)/],
  ["c.yml", "a: 1\ndb:\n  password: !hunter", /c\.yml:\d: (?!.*hunter)/],
  ["c.yml", "a: 1\ndb: {prt: 1}", /c\.yml:2: The connection "db" has a field "prt"/],
])("a fault in %s has its line: %j", (file, text, message) => {
  expect(() => textInFile(projectWith(file, text), "connections", "db")).toThrow(message);
});

test("what is stored is encrypted, and another key or none is a clear error", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const settings = loadSettings({}, {}, scratchFolder());
  const read = () => withStore(settings, ({ variables }) => variables.get("plain"));
  const keyFile = join(settings.home, "secret.key");
  vi.stubEnv("DAGFLEET_SECRET_KEY", "");
  await withStore(settings, ({ variables }) => variables.set("plain", "hunter2"));
  expect(readFileSync(join(settings.home, "dagfleet.db")).includes("hunter2")).toBe(false);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  const key = readFileSync(keyFile, "utf8");
  rmSync(keyFile);
  await expect(read()).rejects.toThrow(/Cannot decrypt the variable "plain": DAGFLEET_SECRET_KEY is not set/);
  vi.stubEnv("DAGFLEET_SECRET_KEY", "another");
  await expect(read()).rejects.toThrow(/stored under another key/);
  vi.stubEnv("DAGFLEET_SECRET_KEY", key);
  expect(await read()).toBe("hunter2");
});
