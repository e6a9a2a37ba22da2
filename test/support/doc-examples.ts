import { readFileSync } from "node:fs";

const BLOCK = /^`([\w./-]+)`:\n\n```\w*\n([\s\S]*?)^```$/gm;

/** The files that pages of the docs show: each is a block of code under a line with only its path and a colon. */
export function examplesIn(...pages) {
  const texts = pages.map((page) => readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8"));
  return Object.fromEntries(
    texts.flatMap((text) => Array.from(text.matchAll(BLOCK), (match) => match.slice(1))),
  );
}
