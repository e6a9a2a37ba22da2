import type { EngineOptions } from "../engine/options.js";

/**
 * Wraps `work` so that a fault which may pass, such as a full disk, is reported for as long as it lasts.
 * The result says whether the work went through; if not, the caller tries again later.
 */
export function patiently(
  { store, patience }: Pick<EngineOptions, "store" | "patience">,
  work: () => Promise<void>,
): () => Promise<boolean> {
  let failed = false;
  return async () => {
    try {
      await work();
      if (failed) patience?.storeTrouble(undefined);
      failed = false;
    } catch (error) {
      if (!store.isPassingFault(error)) throw error;
      patience?.storeTrouble(error);
      failed = true;
    }
    return !failed;
  };
}
