import path from "node:path";
import { backUp } from "../../project/backup.js";
import { withHistory } from "../../project/open-store.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAsJson, printLines } from "../output/layout.js";
import { shellWord, shortPath } from "../output/text.js";

export default function backup({ settings, options, args }: Invocation): Promise<ExitStatus> {
  const folder = path.resolve(args[0] as string);
  return withHistory(settings, async (store) => {
    await backUp(store, settings.home, folder);
    if (options.json) await printAsJson({ folder });
    else await printLines([`Backed up. To use the copy: --home ${shellWord(shortPath(folder))}`]);
    return EXIT.fine;
  });
}
