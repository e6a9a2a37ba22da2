import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.js";
import { compileIn } from "./support.js";

const twin = (name) => fileURLToPath(new URL(`../fixtures/twins/${name}`, import.meta.url));

test("the same pipelines in YAML and in TypeScript are equal Dags, with equal versions", async () => {
  const compile = (name) => compileIn(scratchFolder(), { dags: twin(name), env: { SHOPS: "north,south" } });
  const [yaml, typescript] = await Promise.all([compile("pipelines.yml"), compile("pipelines.dag.ts")]);

  expect(yaml.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  expect(typescript.faults).toEqual([]);
  const ids = ["settings", "mapping", "lanes", "ticker_aapl", "ticker_msft", "shop_north", "shop_south"];
  expect(typescript.ids).toEqual(ids);
  expect(typescript.byId).toEqual(yaml.byId);
  expect(typescript.dags.map(({ version }) => version)).toEqual(yaml.dags.map(({ version }) => version));
});
