import { readFileSync, symlinkSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freshProject } from "../../examples/project.js";
import { startS3 } from "../../support/services.js";

const CODES = ["AU", "BR", "IN", "JP", "MX", "RU", "ES"];

let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => {
  s3 = await startS3(["who"]);
});
afterAll(() => s3?.stop());

/** None of these countries' rows holds a quote, so splitting is enough. */
function expectedFile(source, code) {
  const rows = `${source}`
    .split(/\r?\n/)
    .map((line) => line.split(/[,;]/))
    .filter((cells) => cells[1] === code)
    .map((cells) => [cells[0].split("/").reverse().join("-"), code, cells[6], cells[7]].join());
  expect(rows.length).toBeGreaterThan(200);
  return ["Date_reported,Country_code,New_deaths,Cumulative_deaths", ...rows.sort(), ""].join("\n");
}

function projectWithBoto3() {
  if (!process.env.BOTO3_VENV) throw new Error("BOTO3_VENV is not set. The scripts in .ci/install set it.");
  const project = freshProject("countries");
  symlinkSync(process.env.BOTO3_VENV, project.path(".venv"));
  return project.withEnv({ AWS_EC2_METADATA_DISABLED: "true" });
}

const FILES = ["who-2020-daily.csv", "who-2024-semicolon.csv", "who-2025-weekly.csv"];

test.for(FILES.flatMap((file) => ["deaths_", "covid_"].map((prefix) => [file, prefix])))(
  "%s goes through S3 and the %s DAGs, to the right rows for each country",
  async ([file, prefix]) => {
    const source = readFileSync(`../shared/public/market/who/${file}`);
    const folder = `it's "${file}" & ü+?#/${prefix}`;
    await s3.put("who", `${folder}/WHO-COVID-19-global-data.csv`, source);
    const project = projectWithBoto3().withEnv({
      AIRFLOW_CONN_AWS_DEFAULT: s3.connection,
      AIRFLOW_VAR_WHO_SOURCE: `s3://who/${folder}`,
      AIRFLOW_VAR_WHO_OUTPUT: `s3://who/${folder}/out/`,
    });
    const { json } = await project.run("run", `${prefix}*`, "--json");
    expect(json.map(({ state }) => state)).toEqual(CODES.map(() => "success"));
    for (const code of CODES)
      expect(await s3.text("who", `${folder}/out/count_death_${code}.csv`)).toBe(expectedFile(source, code));
  },
);

test("with no connection, boto3 finds credentials by itself", async () => {
  const source = readFileSync(`../shared/public/market/who/${FILES[0]}`);
  await s3.put("who", "WHO-COVID-19-global-data.csv", source);
  const project = projectWithBoto3().withEnv({
    AWS_ACCESS_KEY_ID: s3.accessKey,
    AWS_SECRET_ACCESS_KEY: s3.secretKey,
    AWS_ENDPOINT_URL: s3.endpoint,
    AIRFLOW_VAR_WHO_SOURCE: "s3://who",
    AIRFLOW_VAR_WHO_OUTPUT: "S3://who/",
  });
  expect((await project.run("run", "covid_spain")).status).toBe(0);
  expect(await s3.text("who", "count_death_ES.csv")).toBe(expectedFile(source, "ES"));
});
