import { existsSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import path from "node:path";
import type { RunRequest } from "../engine/new-run.js";
import { UserError } from "../model/user-error.js";
import type { Settings } from "../project/settings.js";
import type { Asker } from "../service/config-requests.js";
import type { NoteValues } from "../store/notes.js";

type Check = (requests: readonly RunRequest[]) => Promise<void>;

/**
 * The server's tasks find their code from the server's folder. On one machine this must be that folder. A path
 * says nothing across machines, so there the returned check lets through only DAGs that are as the server has them.
 */
export function requireServersDags(asker: Asker, settings: Settings, server: NoteValues["leader"]): Check {
  const { dags, home, bucket } = settings;
  if (isServed(settings, server, asker.store.isShared)) return async () => {};
  if (!asker.store.isShared) {
    throw new UserError(
      `the server that uses ${home} serves ${server.dags}, not ${bucket?.url ?? dags}. Give that as --dags, or use another --home.`,
    );
  }
  const firstOther = async (requests: readonly RunRequest[]): Promise<RunRequest | undefined> => {
    const deployed = (await asker.store.dags.list()).filter(({ retiredAt }) => retiredAt === null);
    const versions = new Set(deployed.map(({ version }) => version));
    return requests.find(({ version }) => !versions.has(version));
  };
  return async (requests) => {
    if (!(await firstOther(requests))) return;
    // The files may have been saved only a moment ago.
    await (await import("../service/config-requests.js")).askConfig(asker, "reload", null);
    const other = await firstOther(requests);
    if (!other) return;
    throw new UserError(
      `${other.dag.id} in ${bucket?.url ?? dags} is not what the server on ${server.host} has from ${server.dags}. ` +
        'Deploy it there first ("dagfleet plan" shows what differs), or run what is deployed with "dagfleet trigger".',
    );
  };
}

function isServed(
  { dagsFolder, dags, bucket }: Settings,
  server: NoteValues["leader"],
  isShared: boolean,
): boolean {
  if (bucket) return bucket.url === server.dags;
  if (isShared && server.host !== hostname()) return false;
  const real = (file: string): string => (existsSync(file) ? realpathSync(file) : path.resolve(file));
  return [dags, dagsFolder].map(real).includes(real(server.dags));
}
