import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { withCommandReference } from "../../src/cli/reference.js";

const ROOT = join(import.meta.dirname, "../..");
const PAGES = globSync(["*.md", "docs/*.md", "examples/*/README.md"], { cwd: ROOT });
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const prose = (page) => read(page).replace(/^```[\s\S]*?^```$/gm, "");

function anchorsOf(page) {
  return Array.from(prose(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("the page of commands is as `npm run generate` writes it", () => {
  expect(read("docs/cli.md")).toBe(withCommandReference(read("docs/cli.md")));
});

test("every link leads to a file, and to a heading in it", () => {
  const broken = PAGES.flatMap((page) =>
    Array.from(prose(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g))
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README lists every page of the manual", () => {
  expect(PAGES.filter((page) => page.startsWith("docs/") && !read("README.md").includes(`(${page}`))).toEqual(
    [],
  );
});
