import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectOf } from "../../../src/compile/index.js";
import { parseJson } from "../../../src/model/json.js";
import { entriesOf } from "../../../src/model/value.js";
import { summariesOf } from "../../../src/service/live-config/deployed.js";
import { Workshop } from "../../../src/service/live-config/workshop.js";
import { TableDesk } from "../../../src/service/row-editing/table-desk.js";
import { scratchFolder, writeFiles } from "../../support/scratch-folder.js";

export const FLEET = "t_${{ row.symbol }}";
export const SETTLE_MS = 3000;

export const fleetOver = (rows, more = "") => `${FLEET}:
  for_each:
    rows: ${rows}
    key: symbol
${more}  tasks:
    say:
      run: echo \${{ row.symbol }}
`;

export const symbols = (count, prefix = "S") => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
export const tableOf = (names) => `symbol\n${names.map((name) => `${name}\n`).join("")}`;

/**
 * The compiling thread's work over real files, on a clock that the test moves. `pass(ms)` looks at the files
 * now and whenever it is asked to in that time, and deploys into `live` as a server would.
 */
export async function workshopOver(files) {
  const folder = scratchFolder(files);
  const project = projectOf({ home: join(folder, ".dagfleet"), env: { SECRET: "hunter2" } }, folder);
  const live = new Map();
  let now = Date.now() + 60_000;
  const start = () => new Workshop({ dags: folder, project, settleMs: SETTLE_MS, settingsFiles: [] });
  let workshop = start();
  const self = {
    folder,
    live,
    ids: () => [...live.keys()].sort(),
    path: (file) => join(folder, file),
    read: (file) => readFileSync(join(folder, file), "utf8"),
    write: (more) => writeFiles(folder, more),
    errors: () => self.verdict.report.diagnostics.filter(({ severity }) => severity === "error"),
    async restart() {
      workshop = start();
      workshop.deployed.update(summaries(live.values(), null));
      self.desk = new TableDesk(workshop);
      await self.settle();
    },
    async pass(milliseconds, confirmed = []) {
      const end = now + milliseconds;
      for (;;) {
        const { nextLookAt = Number.POSITIVE_INFINITY } = await workshop.look(now);
        await deploy(confirmed);
        now = Math.max(now, Math.min(nextLookAt, end));
        if (nextLookAt > end) return;
      }
    },
    settle: (confirmed) => self.pass(60_000, confirmed),
    table: (fleet = FLEET) => self.desk.describe(fleet, { offset: 0, limit: 1000 }),
    /** Gives the plan, or `{refused}`. */
    async edit(action, key, values = {}, fleet = FLEET) {
      const { revision = "" } = await self.table(fleet);
      const given = entriesOf(parseJson(JSON.stringify(values)));
      const plan = await self.desk.propose({ fleet, action, key, revision, values: given });
      const refused = plan.refused ? undefined : await self.desk.save();
      await self.settle();
      return refused ?? plan;
    },
  };
  const summaries = (dags, retiredAt) =>
    summariesOf(
      [...dags].map((dag) => ({ ...dag, retiredAt })),
      folder,
    );
  async function deploy(confirmed) {
    self.verdict = await workshop.judge(confirmed);
    const [changed, retired] = [workshop.take(Number.POSITIVE_INFINITY), self.verdict.retired];
    workshop.deployed.update([
      ...summaries(changed, null),
      ...summaries(
        retired.map((id) => live.get(id)),
        now,
      ),
    ]);
    for (const entry of changed) live.set(entry.dag.id, entry);
    for (const id of retired) live.delete(id);
  }
  await self.restart();
  return self;
}
