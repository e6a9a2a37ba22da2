import { existsSync } from "node:fs";
import path from "node:path";
import { UserError } from "../../model/user-error.js";
import { copyHistory } from "../../project/copy-history.js";
import { givenKey } from "../../store/given-key.js";
import { databaseName } from "../../store/postgres/url.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAsJson, printLines } from "../output/layout.js";
import { plural, shortPath } from "../output/text.js";

export default async function copy({ settings: { db, home }, options }: Invocation): Promise<ExitStatus> {
  if (db === undefined) throw new UserError("say where to copy to, with --db postgres://… or DAGFLEET_DB");
  const { rows, files } = await copyHistory(home, db);
  const keyFile = path.join(home, "secret.key");
  if (!givenKey() && existsSync(keyFile))
    process.stderr.write(
      `To open the secrets on other machines, set DAGFLEET_SECRET_KEY to the text in ${shortPath(keyFile)}.\n`,
    );
  const target = databaseName(db);
  if (options.json) await printAsJson({ database: target, rows, files });
  else
    await printLines([
      `Copied ${plural(rows.runs ?? 0, "run")}, with ${plural(files, "file")} of logs and outputs, to ${target}.`,
    ]);
  return EXIT.fine;
}
