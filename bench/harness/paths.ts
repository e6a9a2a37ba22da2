import { fileURLToPath } from "node:url";

/** The bundle in `bench/dist` lies as deep as this file, so the same path serves both. */
export function inRepo(file: string): string {
  return fileURLToPath(new URL(`../../${file}`, import.meta.url));
}
