import { opendir, stat } from "node:fs/promises";
import path from "node:path";
import type { Operator } from "./operator.js";
import { Sensing } from "./sensing.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";

export const fileSensor: Operator = {
  name: "file_sensor",
  airflowClass: `${STANDARD}.sensors.filesystem.FileSensor`,
  needsCallable: false,
  parameters: {
    filepath: { type: "string", required: true, templated: true },
    recursive: { type: "boolean" },
    fs_conn_id: { type: "string" },
    ...SENSOR_PARAMETERS,
    ...DEFERRAL_PARAMETERS,
  },
  execute(work) {
    const { filepath, recursive } = work.args;
    return new Sensing(work).poll(() => anyFileAt(path.resolve(String(filepath)), recursive === true));
  },
};

/** As in Airflow, a folder counts once there is a file somewhere in it. */
async function anyFileAt(pattern: string, recursive: boolean): Promise<boolean> {
  if (await holdsFile(pattern)) return true;
  if (!/[*?[]/.test(pattern)) return false;
  const { glob } = await import("tinyglobby");
  // The wildcards are Python's, in which brackets of other shapes are plain text.
  const plain = pattern.replace(/[(){}|+@]/g, "\\$&").replace(/\*\*+/g, recursive ? "**" : "*");
  for (const match of await glob(plain, { absolute: true, onlyFiles: false, expandDirectories: false })) {
    if (await holdsFile(match)) return true;
  }
  return false;
}

async function holdsFile(file: string): Promise<boolean> {
  const found = await stat(file).catch(() => undefined);
  if (!found?.isDirectory()) return found !== undefined;
  for await (const entry of await opendir(file, { recursive: true })) if (!entry.isDirectory()) return true;
  return false;
}
