import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MaskedStream, Masker } from "../../src/execute/masker.js";
import { secretsOfEnvironment, withoutSecrets } from "../../src/model/sensitive.js";

const SECRET = `p@ss w/"rd'\\é`;

test.each([
  SECRET,
  encodeURIComponent(SECRET),
  new URLSearchParams({ a: SECRET }).toString().slice(2),
  JSON.stringify(SECRET).slice(1, -1),
  inspect(SECRET).slice(1, -1),
  String.raw`p@ss w/\"rd'\\\u00e9`,
  String.raw`p@ss w/"rd\'\\\xc3\xa9`,
  "p%40ss%20w/%22rd%27%5C%C3%A9",
])("%s is masked", (spelling) => {
  expect(new Masker([SECRET]).text(`<${spelling}>`)).toBe("<***>");
});

test("a secret is masked inside base64 at any offset, and line by line", () => {
  const masker = new Masker([SECRET, "first long line\nsecond long line\n"]);
  for (const login of ["a", "ab", "abc"])
    expect(masker.text(Buffer.from(`${login}:${SECRET}`).toString("base64"))).toMatch(/^.{0,6}\*\*\*.{0,4}$/);
  expect(masker.text("  first long line\r\n  second long line")).toBe("  ***\r\n  ***");
});

test("however the writes fall, the log is what masking the whole gives", () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom("a", "b", "é"), minLength, maxLength, size: "max" });
  const property = fc.property(
    fc.array(text(5, 6), { minLength: 1 }),
    text(0, 80),
    fc.integer({ min: 1, max: 9 }),
    (secrets, whole, step) => {
      const masker = new Masker(secrets);
      const [stream, bytes, written] = [new MaskedStream(masker), Buffer.from(whole), []];
      for (let at = 0; at < bytes.length; at += step)
        written.push(stream.take(bytes.subarray(at, at + step)));
      expect(Buffer.concat([...written, stream.end()]).toString()).toBe(masker.text(whole));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a secret is masked as it is quoted in SQL, and a default password is none", () => {
  expect(new Masker(["it's 5%", "postgres"]).text("postgres: 'it''s 5%' 'it''s 5%%'")).toBe(
    "postgres: '***' '***'",
  );
});

test("a connection's secrets are masked as they are written in the environment", () => {
  const uri = "https://me:a$b%2Fc@d@host/v1?token=e+f$%2Fg==&region=europe";
  expect(new Masker(secretsOfEnvironment({ AIRFLOW_CONN_API: uri })).text(uri)).toBe(
    "https://me:***@host/v1?token=***&region=europe",
  );
});

test("a whole line is not held back", () => {
  expect(String(new MaskedStream(new Masker([SECRET])).take(Buffer.from("a line\n")))).toBe("a line\n");
});

test("the environment's secrets are found, and what only sounds secret is not", () => {
  const found = secretsOfEnvironment({
    PGPASSWORD: "one-one",
    DATABASE_URL: "postgres://me:two%2Ftwo@host/db",
    AIRFLOW_VAR_CONFIG: '{"deep": {"apiKey": "three"}, "name": "plain"}',
    AIRFLOW_CONN_API: '{"extra": {"Authorization": "Bearer four-four"}}',
    AIRFLOW_CONN_LOCAL: "postgres://postgres:postgres@host/db",
    no_proxy: "localhost",
    TOKENIZERS_PARALLELISM: "maybe",
    TOKEN_FILE: "/run/token",
  });
  expect(new Set(found)).toEqual(
    new Set(["one-one", "two%2Ftwo", "two/two", "three", "Bearer four-four", "four-four"]),
  );
  expect(withoutSecrets({ host: "h", extra: { a: [{ token: "t" }] } })).toEqual({
    host: "h",
    extra: { a: [{ token: "***" }] },
  });
});
