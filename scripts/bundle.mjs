// Node spends most of a short command finding and linking modules, so each process starts from a bundle.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const FOLDER = "dist/bundle";
const ENTRY_POINTS = [
  "cli/main",
  "execute/worker-main",
  "runtime/node-runner/main",
  "compile/typescript/child/main",
  "testing/index",
  "service/live-config/thread-main",
  "index",
];
/** On the path of every command. Other libraries load from node_modules, when they are needed. */
const BUNDLED_LIBRARIES = [
  "@exodus/bytes",
  "commander",
  "croner",
  "fastest-levenshtein",
  "heap-js",
  "ignore",
  "js-yaml",
  "kysely",
  "lossless-json",
  "picomatch",
];
/** These must stay beside their binaries. To import CommonJS, Node reads it twice, so they are required. */
const REQUIRED_LIBRARIES = ["better-sqlite3", "esbuild"];
const REQUIRE = 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);';

const nameOf = (entry) => entry.replaceAll("/", "-");

const otherLibrariesStayOutside = {
  name: "libraries",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path: name, kind }) => {
      if (REQUIRED_LIBRARIES.includes(name) && kind !== "require-call")
        return { path: name, namespace: "required" };
      const isBundled = BUNDLED_LIBRARIES.some((library) => `${name}/`.startsWith(`${library}/`));
      return isBundled ? undefined : { external: true };
    });
    bundler.onLoad({ filter: /./, namespace: "required" }, ({ path: name }) => ({
      contents: `module.exports = require("${name}");`,
    }));
  },
};

/** Code finds its neighbours from `import.meta.url`, which must stay that of its own file in dist/. */
const filesKeepTheirUrl = {
  name: "urls",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path: file }) => {
      const twin = path.join("..", path.relative("src", file)).replace(/\.ts$/, ".js");
      const url = `new URL(${JSON.stringify(twin)}, import.meta.url).href`;
      return {
        contents: readFileSync(file, "utf8").replace(/(?<!["'`])import\.meta\.url/g, url),
        loader: "ts",
      };
    });
  },
};

export function licenceOf(library) {
  const folder = path.join("node_modules", library);
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const read = (name) => readFileSync(path.join(folder, name), "utf8");
  return `${library}\n\n${file ? read(file) : JSON.parse(read("package.json")).license}`;
}

export async function bundleEntryPoints(target) {
  await build({
    ...target,
    entryPoints: ENTRY_POINTS.map((entry) => ({ in: `src/${entry}.ts`, out: nameOf(entry) })),
    outdir: FOLDER,
    bundle: true,
    splitting: true,
    banner: { js: REQUIRE },
    plugins: [otherLibrariesStayOutside, filesKeepTheirUrl],
  });
  for (const entry of ENTRY_POINTS) {
    const file = `dist/${entry}.js`;
    const [hashbang = ""] = /^#!.*\n/.exec(readFileSync(file, "utf8")) ?? [];
    const bundle = path.relative(path.dirname(file), `${FOLDER}/${nameOf(entry)}.js`);
    writeFileSync(file, `${hashbang}export * from "./${bundle}";\n`);
  }
  writeFileSync(`${FOLDER}/LICENSES.txt`, BUNDLED_LIBRARIES.map(licenceOf).join("\n\n"));
}
