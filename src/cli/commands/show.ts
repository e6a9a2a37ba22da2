import { UserError } from "../../model/user-error.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { dagJson } from "../output/dag-json.js";
import { summaryLines, taskTree } from "../output/dag-summary.js";
import { printAsJson, printLines } from "../output/layout.js";
import { mermaidLines } from "../output/mermaid.js";
import { configJson, configLines } from "../output/resolved-config.js";
import { painterFor } from "../output/text.js";
import { namedDag } from "../select-dags.js";

export default async function show({
  settings,
  options: { json, mermaid, config },
  args: [id = ""],
}: Invocation<{ readonly mermaid?: boolean; readonly config?: boolean }>): Promise<ExitStatus> {
  if (mermaid && config && !json) throw new UserError("give --mermaid or --config, not both");
  const compiled = await namedDag(settings, id);
  const paint = painterFor(process.stdout);
  if (json) {
    await printAsJson({
      ...dagJson(compiled, settings.dagsFolder),
      mermaid: mermaid && mermaidLines(compiled.dag).join("\n"),
      config: config && configJson(compiled),
    });
  } else if (mermaid) await printLines(mermaidLines(compiled.dag));
  else if (config) await printLines(configLines(compiled, paint));
  else await printLines([...summaryLines(compiled, paint), "", ...taskTree(compiled.dag, paint)]);
  return EXIT.fine;
}
