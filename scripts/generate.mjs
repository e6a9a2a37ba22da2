// Writes the JSON Schema, and the tables of keys in the docs, from the compiler's own tables.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { withReferenceTables } from "../dist/compile/keys/reference.js";
import { configSchema } from "../dist/compile/keys/schema.js";

mkdirSync("schema", { recursive: true });
writeFileSync("schema/dagfleet.schema.json", `${JSON.stringify(configSchema(), null, 2)}\n`);
for (const page of ["docs/yaml.md", "docs/from-airflow.md"]) {
  writeFileSync(page, withReferenceTables(readFileSync(page, "utf8")));
}
