import fc from "fast-check";
import { expect, test } from "vitest";
import { escaped, jinjaTag, literalTemplate } from "../../src/sdk/escapes.js";
import { checkTemplate, renderRows, templateUses } from "../../src/template/index.js";

const texts = fc.string({ unit: fc.constantFrom(..."${}%#a\\+'\r\n "), maxLength: 8 });
const rowTag = (expression) => `$${jinjaTag(expression)}`;

test("escaped text beside a row's tag comes back as it was", () => {
  const property = fc.property(
    texts,
    texts,
    fc.constantFrom("argument", "setting"),
    (before, after, kind) => {
      const source = `.${escaped(before, kind, rowTag, true)}\${{ row }}${escaped(after, kind, rowTag, false)}`;
      expect(renderRows(source, { row: "R" })).toBe(`.${before}R${after}`);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("an escaped argument parses, and reads no row and no variable", () => {
  const property = fc.property(texts, (text) => {
    const template = { $: "template", source: literalTemplate(text), rows: true };
    expect(checkTemplate(template)).toBeUndefined();
    expect(templateUses(template)).toMatchObject({ rows: false, env: false });
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
