/** What an Amazon MWAA environment needs beside its DAG folder. */
import { UserError } from "../model/user-error.js";
import { providerOf } from "../operators/foreign/providers.js";
import { type AirflowMajor, type ExportedFiles, PROJECT } from "./options.js";
import type { NodePackage } from "./packages.js";

/** The Python in each of AWS's images. Those before 2.11 cannot run an export. */
const PYTHONS: Readonly<Record<string, string>> = {
  "2.11.0": "3.12",
  "2.11.2": "3.12",
  "3.0.6": "3.12",
  "3.2.1": "3.12",
  "3.3.1": "3.12",
};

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

export interface Needs {
  /** The import paths that the DAGs use. */
  readonly imports: Iterable<string>;
  readonly python: readonly string[];
  /** Absent when no task needs Node. */
  readonly node?: readonly NodePackage[];
}

export function addMwaaFiles(files: ExportedFiles, version: string, { imports, python, node }: Needs): void {
  const constraints = `https://raw.githubusercontent.com/apache/airflow/constraints-${version}/constraints-${PYTHONS[version]}.txt`;
  const providers = [...imports].flatMap((one) => providerOf(one) ?? []);
  const lines = [`--constraint "${constraints}"`, ...[...new Set([...providers, ...python])].sort()];
  files.set("requirements.txt", { content: `${lines.join("\n")}\n` });
  if (!node) return;
  const packages = node.map(([name, range]) => `'${`${name}@${range}`.replaceAll("'", "")}'`);
  const install = `  npm-22 install --prefix "$HOME/${PROJECT}" ${packages.join(" ")}\n  export NODE_PATH="$HOME/${PROJECT}/node_modules"\n`;
  files.set("startup.sh", {
    content: STARTUP.replace("PACKAGES\n", () => (packages.length > 0 ? install : "")),
    isExecutable: true,
  });
}
