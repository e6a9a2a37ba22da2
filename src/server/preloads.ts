import { API_ROOT } from "./contract/index.js";

/** What the largest views ask for first, letter for letter as the UI asks. */
const FIRST_READS: Record<string, readonly string[]> = {
  fleets: ["/rows?runs=20&limit=10000", ""],
  runs: ["", "/graph"],
};

/**
 * A `Link` header for the page at `path`, so that the server answers while the browser loads the UI.
 * An answer is kept until it is used, so name only what the view reads as soon as it opens.
 */
export function preloadsFor(path: string): string {
  const [, view = "", id] = /^\/(fleets|runs)\/([\w%.~!*'()-]+)$/.exec(path) ?? [];
  const reads = FIRST_READS[view]?.map((rest) => `/${view}/${id}${rest}`) ?? [];
  return ["/me", ...reads]
    .map((read) => `<${API_ROOT}${read}>; rel=preload; as=fetch; crossorigin`)
    .join(", ");
}
