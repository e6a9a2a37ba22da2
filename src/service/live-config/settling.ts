/**
 * How long a change must stay as it is before it is deployed. No file says that its writer is done, so the
 * more a change looks like the first part of a longer write, the longer it waits.
 */
import type { FileResult } from "../../compile/index.js";
import { type DagSummary, extentOf } from "./deployed.js";
import { FailureIndex } from "./failures.js";
import type { Fingerprint } from "./fingerprints.js";

export const QUICK_MS = 200;
const CUT_OFF_FACTOR = 5;
const NEW_FILE_SHARE = 1 / 3;
/** Half of one of these does not parse. */
const SELF_CLOSING = /\.(json|xls[xm]|[cm]?[jt]sx?)$/i;
const ENDS_LINE = /[\r\n]\0?$/;

export interface Change {
  /** Undefined for a file that is gone. */
  readonly result: FileResult | undefined;
  readonly deployed: Iterable<DagSummary>;
  /** The files that changed, and what each was when it last compiled. */
  readonly inputs: readonly { file: string; before: Fingerprint | undefined; now: Fingerprint }[];
  readonly isNewFile: boolean;
}

/** `settleMs` is the setting: the wait of a change that takes something away. */
export function waitFor({ result, deployed, inputs, isNewFile }: Change, settleMs: number): number {
  const loses = losesAnything(result, deployed);
  // An error changes nothing, so it can be shown at once.
  if (!loses && !result?.dags.length) return QUICK_MS;
  const shares = inputs.map(({ file, before, now }) => doubtAbout(file, before, now));
  const share = shares.reduce((a, b) => Math.max(a, b), loses ? 1 : isNewFile ? NEW_FILE_SHARE : 0);
  return Math.max(QUICK_MS, share * settleMs);
}

function doubtAbout(file: string, before: Fingerprint | undefined, now: Fingerprint): number {
  if (before?.identity === undefined) return 0;
  // Git and some editors remove a file before they write it.
  if (now.identity === undefined) return 1;
  if (SELF_CLOSING.test(file)) return 0;
  const isShortened = now.size < before.size && now.ending !== before.ending;
  const stopsMidLine = !ENDS_LINE.test(now.ending) && (now.size === 0 || ENDS_LINE.test(before.ending));
  return isShortened && stopsMidLine ? CUT_OFF_FACTOR : isShortened || stopsMidLine ? 1 : 0;
}

function losesAnything(result: FileResult | undefined, deployed: Iterable<DagSummary>): boolean {
  const compiled = new Map(result?.dags.map(({ dag }) => [dag.id, dag]));
  const failures = new FailureIndex(result?.failures ?? []);
  for (const old of deployed) {
    const dag = compiled.get(old.id);
    if (dag ? extentOf(dag) < old.extent : !failures.of(old)) return true;
  }
  return false;
}
