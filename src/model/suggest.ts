import { distance } from "fastest-levenshtein";

/** The candidate that `word` is most likely a slip of, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = (typed.length <= 4 ? 1 : 2) + 1;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    if (Math.abs(known.length - typed.length) >= bestDistance) continue;
    const edits = distance(typed, known);
    // Two swapped letters are one slip, though they are two edits.
    const slips = edits === 2 && sortLetters(typed) === sortLetters(known) ? 1 : edits;
    if (slips < bestDistance) [best, bestDistance] = [candidate, slips];
  }
  return best;
}

/** A sentence to end a message with, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}

function sortLetters(word: string): string {
  return [...word].sort().join("");
}
