import { join } from "node:path";
import { expect, it } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { callFunction, inspectCallables } from "../../src/runtime/index.js";
import { scratchFolder } from "../support/scratch-folder.js";

const optionsFor = (files, limits = {}) => ({
  dagsFolder: scratchFolder(files),
  python: "python3",
  limits: { ...DEFAULT_LIMITS, ...limits },
});
const byPath = (path) => ({ runtime: "python", path });
const byFile = (file, name) => ({ runtime: file.endsWith(".py") ? "python" : "node", file, name });

it("finds each callable, or says why not", async () => {
  const options = optionsFor({
    "steps.py": "def fetch(a, /, b, c=1, *, d, **rest): raise RuntimeError('never called')\nsize = 1",
    "syntax.py": "\ndef fetch(:",
    "needs.py": "import os\nimport no_such_library",
    "exits.py": "import os\nos._exit(3)",
    "steps.ts": "export function fetch() {}",
    "syntax.ts": "\n\nexport function fetch( {",
    "needs.ts": "\nimport pg from 'no-such-package'; export const fetch = pg;",
    "throws.ts": "\nthrow new Error('on import');",
  });
  const at = (file, line) => ({ file: join(options.dagsFolder, file), line });
  const cases = [
    [byPath("steps.fetsh"), { cause: 'steps has no function "fetsh". Did you mean "fetch"?' }],
    [byPath("step.fetch"), { cause: 'There is no Python module "step". Did you mean "steps"?' }],
    [byPath("steps.size"), { cause: '"size" in steps is not a function' }],
    [byFile("step.py", "fetch"), { cause: expect.stringMatching(/no file .*Did you mean "steps.py"/) }],
    [byPath("syntax.fetch"), { cause: expect.stringMatching(/^SyntaxError/), at: at("syntax.py", 2) }],
    [byPath("needs.fetch"), { cause: expect.stringContaining("no_such_library"), at: at("needs.py", 2) }],
    [byPath("exits.fetch"), { cause: expect.stringContaining("exited with code 3") }],
    [byFile("steps.ts", "fetch"), { found: true }],
    [byFile("steps.ts", "Fetch"), { cause: expect.stringContaining('Did you mean "fetch"') }],
    [byFile("step.ts", "fetch"), { cause: expect.stringContaining('Did you mean "steps.ts"') }],
    [byFile("syntax.ts", "fetch"), { at: at("syntax.ts", 3) }],
    [
      byFile("needs.ts", "fetch"),
      { cause: expect.stringContaining("no-such-package"), at: at("needs.ts", 2) },
    ],
    [byFile("throws.ts", "fetch"), { cause: "Error: on import", at: at("throws.ts", 2) }],
  ];
  const [good, ...rest] = await inspectCallables(options, [
    byPath("steps.fetch"),
    ...cases.map(([callable]) => callable),
  ]);
  expect(rest).toMatchObject(cases.map(([, inspection]) => inspection));
  expect(good.signature).toEqual({
    parameters: [
      { name: "a", required: true, kind: "positional_only" },
      { name: "b", required: true, kind: "either" },
      { name: "c", required: false, kind: "either" },
      { name: "d", required: true, kind: "keyword_only" },
    ],
    takesAnyPositional: false,
    takesAnyKeyword: true,
  });
});

it("gives up once on a module whose import hangs", async () => {
  const source = "import time\nopen(__file__ + '.log', 'a').write('.')\ntime.sleep(600)";
  const options = optionsFor({ "hangs.py": source }, { dag_file_seconds: 0.2 });
  const found = await inspectCallables(options, [byPath("hangs.a"), byPath("hangs.b")]);
  expect(found.map(({ cause }) => cause)).toEqual(
    Array(2).fill(expect.stringContaining("limits.dag_file_seconds")),
  );
});

it("calls a function outside any run", async () => {
  const options = optionsFor({
    "rows.py": "def rows(size): return [{'n': 1.0}] * size",
    "rows.ts":
      "export const rows = async ({ size }) => { if (!size) throw new Error('no size'); return [size]; };",
  });
  const [python, node, failure] = await Promise.all([
    callFunction(options, byPath("rows.rows"), { size: 1 }),
    callFunction(options, byFile("rows.ts", "rows"), { size: 2 }),
    callFunction(options, byFile("rows.ts", "rows")).catch((error) => error),
  ]);
  expect([python, node]).toEqual([[{ n: { $: "float", v: "1.0" } }], [2]]);
  expect(failure).toMatchObject({ message: "Error: no size", at: { line: 1 } });
});
