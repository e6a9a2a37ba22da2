/** TypeScript and JavaScript as scripts that need only Node, with nothing in them of the machine that made them. */
import { readFile, realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildFailure, build, type Loader, type Plugin, stop } from "esbuild";
import type { Diagnostics } from "../compile/diagnostics.js";
import { OWN_PLACE, PLACE_NAMES } from "../runtime/node/bundle.js";
import { CODE, type ExportedFiles, SUPPORT } from "./options.js";
import type { Sources } from "./sources.js";

const DIST = fileURLToPath(new URL("../../dist", import.meta.url));
const SDK = `${SUPPORT}/sdk.mjs`;
const BANNER = `var require = process.getBuiltinModule("module").createRequire(import.meta.url);
function __dagfleetPlaceOf(file) {
  const filename = require("path").resolve(import.meta.dirname, file);
  return { filename, dirname: require("path").dirname(filename), url: require("url").pathToFileURL(filename).href };
}`;

export async function addBundles(
  files: ExportedFiles,
  folder: string,
  sources: Sources,
  diagnostics: Diagnostics,
): Promise<void> {
  if (!sources.needsNode) return;
  const addOwn = async (name: string): Promise<void> => {
    files.set(`${SUPPORT}/${name}.mjs`, {
      content: await bundle(path.join(DIST, "export/node", `${name}.js`), DIST),
    });
  };
  try {
    const root = await realpath(folder);
    let needsSdk = false;
    for (const [source, { name, at }] of sources.bundles) {
      const target = `${CODE}/${name}`;
      const sdk = path.relative(path.dirname(target), SDK);
      try {
        const content = await bundle(source, root, [ownPackages(sdk), filesKeepTheirPlace(root, name)]);
        needsSdk ||= content.includes(sdk);
        files.set(target, { content });
      } catch (error) {
        const [first] = (error as Partial<BuildFailure>).errors ?? [];
        if (!first) throw error;
        const { location } = first;
        const place = location
          ? { file: path.resolve(root, location.file), line: location.line, column: location.column + 1 }
          : at;
        const hint =
          "Install what is missing. A package with native code cannot be bundled: load it with createRequire.";
        diagnostics.error(place, `This cannot be bundled: ${first.text}.`, { hint });
      }
    }
    await Promise.all(
      ["runner", ...(needsSdk ? ["sdk"] : []), ...(sources.needsRowChecker ? ["rows"] : [])].map(addOwn),
    );
  } finally {
    await stop();
  }
}

async function bundle(entry: string, root: string, plugins: Plugin[] = []): Promise<string> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: root,
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["main"],
    conditions: [],
    keepNames: true,
    define: plugins.length > 0 ? PLACE_NAMES : {},
    banner: { js: BANNER },
    logLevel: "silent",
    plugins,
  });
  // Where a package is installed differs from one machine to the next, and esbuild labels each part by its path.
  let code = outputFiles[0]?.text ?? "";
  for (const input of Object.keys(metafile.inputs).filter((one) => one.includes("node_modules/"))) {
    const label = input.slice(input.lastIndexOf("node_modules/"));
    code = code
      .replaceAll(`// ${input}\n`, () => `// ${label}\n`)
      .replaceAll(`"${input}"(`, () => `"${label}"(`);
  }
  return code;
}

function ownPackages(sdk: string): Plugin {
  const ASKING = Symbol();
  return {
    name: "dagfleet",
    setup(bundler) {
      bundler.onResolve({ filter: /^dagfleet$/ }, () => ({ path: sdk, external: true }));
      // A project with no packages of its own can still give its rows a schema.
      bundler.onResolve({ filter: /^zod($|\/)/ }, async ({ path: name, kind, resolveDir, pluginData }) => {
        if (pluginData === ASKING) return undefined;
        const found = await bundler.resolve(name, { kind, resolveDir, pluginData: ASKING });
        return found.path ? undefined : { path: createRequire(import.meta.url).resolve(name) };
      });
    },
  };
}

/** Code finds its data files from its own place, which in the export is relative to the bundle. */
function filesKeepTheirPlace(root: string, bundleName: string): Plugin {
  return {
    name: "places",
    setup(bundler) {
      bundler.onLoad({ filter: /\.[cm]?[jt]sx?$/ }, async ({ path: file }) => {
        const source = await readFile(file, "utf8");
        if (!OWN_PLACE.test(source)) return undefined;
        const inPackage = file.lastIndexOf("/node_modules/");
        const own = inPackage < 0 ? path.relative(root, file) : `..${file.slice(inPackage)}`;
        const fromBundle = path.relative(path.dirname(path.join(root, bundleName)), path.join(root, own));
        const contents = `var __dagfleetPlace = __dagfleetPlaceOf(${JSON.stringify(fromBundle)});${source.replace(/^#!/, "//")}`;
        return { contents, loader: /([jt]sx?)$/.exec(file)?.[1] as Loader };
      });
    },
  };
}
