// Writes the JSON Schema, and the references in the docs, from the tables of the compiler and the command line.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { withCommandReference } from "../dist/cli/reference.js";
import { withReferenceTables } from "../dist/compile/keys/reference.js";
import { configSchema } from "../dist/compile/keys/schema.js";

mkdirSync("schema", { recursive: true });
writeFileSync("schema/dagfleet.schema.json", `${JSON.stringify(configSchema(), null, 2)}\n`);
for (const page of ["docs/yaml.md", "docs/from-airflow.md"]) {
  writeFileSync(page, withReferenceTables(readFileSync(page, "utf8")));
}
writeFileSync("docs/cli.md", withCommandReference(readFileSync("docs/cli.md", "utf8")));
