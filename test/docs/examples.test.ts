import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { load } from "js-yaml";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { configSchema } from "../../src/compile/keys/schema.js";
import { compile } from "../compile/support.js";

const ROOT = join(import.meta.dirname, "../..");
const TABLES = {
  "tickers.csv": "symbol,table,cron,retries\nAAPL,us_bars,@daily,1\n",
  "clients.csv": "client,folder\nacme,exports\n",
  "shops.csv": "shop,country,tax\noslo,NO,0.25\n",
};

/** A block is a whole file, and not a few keys of one, when it has a DAG with tasks. */
const wholeFiles = globSync(["README.md", "docs/*.md"], { cwd: ROOT }).flatMap((page) =>
  Array.from(readFileSync(join(ROOT, page), "utf8").matchAll(/^```ya?ml\n(.*?)^```$/gms), ([, text]) => text)
    .filter((text) => /^ {2}tasks:/m.test(text))
    .map((text, index) => ({ page, number: index + 1, text })),
);
const validator = new Validator(configSchema(), "7");

test.each(wholeFiles)("whole example $number of $page compiles and fits the schema", async ({ text }) => {
  const { ids, errors, warnings } = await compile(
    { "dags.yml": text, ...TABLES },
    { env: { BUCKET: "exports" } },
  );
  expect({ errors, warnings }).toEqual({ errors: [], warnings: [] });
  expect(ids).not.toEqual([]);
  expect(validator.validate(load(text)).errors).toEqual([]);
});
