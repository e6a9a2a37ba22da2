/** What an Amazon MWAA environment needs beside its DAG folder. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { UserError } from "../model/user-error.js";
import { type AirflowMajor, type ExportedFiles, PROJECT } from "./options.js";
import { isFile } from "./sources.js";

/** The Python in each of AWS's images. Those before 2.11 cannot run an export. */
const PYTHONS: Readonly<Record<string, string>> = {
  "2.11.0": "3.12",
  "2.11.2": "3.12",
  "3.0.6": "3.12",
  "3.2.1": "3.12",
  "3.3.1": "3.12",
};
/** Providers whose names have two parts, as in `common.sql`. */
const FAMILIES = /^(apache|atlassian|cncf|common|dbt|microsoft)$/;

const STARTUP = `#!/bin/sh
# Written by "dagfleet export airflow". MWAA runs it as each of its containers starts.
if [ "$MWAA_AIRFLOW_COMPONENT" != "webserver" ]; then
  sudo dnf install -y nodejs22 nodejs22-npm
  export DAGFLEET_NODE=/usr/bin/node-22
PACKAGES
fi
`;

/** `given` is a version of Airflow, or true for the newest of that major version. */
export function mwaaVersion(given: string | true, airflow: AirflowMajor | undefined): string {
  const versions = Object.keys(PYTHONS).filter(
    (version) => airflow === undefined || version.startsWith(`${airflow}.`),
  );
  const version = given === true ? versions.at(-1) : versions.find((one) => one === given);
  if (version) return version;
  throw new UserError(
    `--mwaa takes one of ${versions.join(", ")}${airflow ? ` beside --airflow ${airflow}` : ""}, not ${given}`,
  );
}

/** A file of the project's, in the DAG folder or beside it. */
export function projectFile(folder: string, name: string): string | undefined {
  const file = [folder, path.dirname(folder)].map((one) => path.join(one, name)).find(isFile);
  return file && readFileSync(file, "utf8").replace(/^\ufeff/, "");
}

export function addMwaaFiles(
  files: ExportedFiles,
  version: string,
  folder: string,
  imports: Iterable<string>,
  needsNode: boolean,
): void {
  const constraints = `https://raw.githubusercontent.com/apache/airflow/constraints-${version}/constraints-${PYTHONS[version]}.txt`;
  const providers = [...imports].flatMap((one) => {
    const [, first, second] = /^airflow\.providers\.(\w+)\.(\w+)/.exec(one) ?? [];
    return first
      ? `apache-airflow-providers-${FAMILIES.test(first) ? `${first}-${second}` : first}`.replaceAll("_", "-")
      : [];
  });
  // An option or an address could hold a token.
  const own = (projectFile(folder, "requirements.txt") ?? "").split(/\r?\n/).flatMap((line) => {
    const requirement = line.replace(/(^|\s)#.*/, "").trim();
    const isAirflows = /^(apache-airflow|dag-factory|dagfleet)($|[^\w-])/i.test(requirement);
    return /^\w/.test(requirement) && !isAirflows && !requirement.includes("://") ? requirement : [];
  });
  const lines = [`--constraint "${constraints}"`, ...[...new Set([...providers, ...own])].sort()];
  files.set("requirements.txt", { content: `${lines.join("\n")}\n` });
  if (!needsNode) return;
  const packages = nodePackages(folder).map(([name, range]) => `'${`${name}@${range}`.replaceAll("'", "")}'`);
  const install = `  npm-22 install --prefix "$HOME/${PROJECT}" ${packages.join(" ")}\n  export NODE_PATH="$HOME/${PROJECT}/node_modules"\n`;
  files.set("startup.sh", {
    content: STARTUP.replace("PACKAGES\n", () => (packages.length > 0 ? install : "")),
    isExecutable: true,
  });
}

/** Those from the registry. An address could hold a token, and a path means nothing elsewhere. */
export function nodePackages(folder: string): [name: string, range: string][] {
  let manifest: { dependencies?: Record<string, string> };
  try {
    manifest = JSON.parse(projectFile(folder, "package.json") ?? "{}");
  } catch (error) {
    throw new UserError(`The project's package.json is not JSON: ${(error as Error).message}`);
  }
  return Object.entries(manifest.dependencies ?? {}).filter(
    ([name, range]) => name !== "dagfleet" && !/[:/]/.test(range),
  );
}
