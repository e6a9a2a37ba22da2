import { expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as old } from "zod/v3";
import { judgeRows } from "../../src/compile/typescript/child/judge-rows.js";
import { columnsOf } from "../../src/sdk/row-schema.js";

test("a field's schema says how its cells are read", () => {
  const required = (type, more) => ({ type, required: true, ...more });
  const schema = z.object({
    email: z.email(),
    whole: z.int(),
    checked: z.number().int(),
    number: z.coerce.number().nullable(),
    day: z.iso.date(),
    flag: z.stringbool(),
    tier: z.enum(["a", "b"]).default("a"),
    level: z.union([z.literal(1), z.literal(2)]),
    list: z.array(z.string()).optional(),
    either: z.union([z.string(), z.number()]),
  });
  expect(columnsOf(schema)).toEqual({
    email: required("string"),
    whole: required("integer"),
    checked: required("integer"),
    number: { type: "number", required: false },
    day: required("date"),
    flag: required("string"),
    tier: { type: "string", required: false, enum: ["a", "b"] },
    level: required("number", { enum: [1, 2] }),
    list: { type: "json", required: false },
  });
  expect(columnsOf(mini.object({ n: mini.optional(mini.int()) }))).toEqual({
    n: { type: "integer", required: false },
  });
  expect(columnsOf(z.string())).toBeUndefined();
  expect(() => columnsOf(old.object({}))).toThrow("zod 4");
});

test("a row keeps the exact form of the cells that its schema leaves alone", async () => {
  const schema = z.object({
    day: z.iso.date(),
    big: z.bigint(),
    none: z.number().nullable(),
    name: z.string().refine(async (name) => name !== "taken", "is taken"),
  });
  const row = {
    day: { $: "date", v: "2026-01-31" },
    big: 5,
    none: null,
    name: "a",
    other: { $: "float", v: "1.0" },
  };
  expect(await judgeRows(schema, [row, { ...row, name: "taken" }])).toEqual([
    {},
    { error: 'column "name" is "taken": is taken', badColumns: ["name"] },
  ]);
  expect(await judgeRows(z.string().trim(), ["a", " b"])).toEqual([{}, { row: "b" }]);
});
