import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire, isBuiltin } from "node:module";
import { dirname, extname, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, build, type Loader, type Plugin } from "esbuild";
import type { Failed } from "../protocol.js";
import { type Stamps, stampOf } from "../stamps.js";

export { stop as stopBundler } from "esbuild";

export interface Bundle {
  readonly kind: "bundle";
  readonly code: string;
  readonly extension: ".mjs" | ".cjs";
  readonly stamps: Stamps;
}

export const OWN_PLACE = /import\.meta|__dirname|__filename/;
export const PLACE_NAMES = {
  "import.meta.url": "__dagfleetPlace.url",
  "import.meta.dirname": "__dagfleetPlace.dirname",
  "import.meta.filename": "__dagfleetPlace.filename",
  __dirname: "__dagfleetPlace.dirname",
  __filename: "__dagfleetPlace.filename",
};

/** One script of `entry` and the user's files that it imports, to be saved in `folder` (a real path). */
export async function bundle(
  entry: string,
  folder: string,
  plugins: Plugin[] = [],
): Promise<Bundle | Failed> {
  try {
    const asModule = await bundleAs("esm", entry, folder, plugins);
    // CommonJS may lean on sloppy mode, which a module never has.
    return asModule.isCommonJs ? await bundleAs("cjs", entry, folder, plugins) : asModule;
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (first === undefined) throw error;
    if (first.location === null) return { kind: "failed", error: first.text };
    const at = { file: resolve(dirname(entry), first.location.file), line: first.location.line };
    return { kind: "failed", error: first.text, at };
  }
}

async function bundleAs(format: "esm" | "cjs", entry: string, folder: string, plugins: Plugin[]) {
  const settings = ["tsconfig.json", "package.json"].flatMap((name) => nearestFile(name, dirname(entry)));
  const stamps = new Map([entry, ...settings].map((path) => [path, stampOf(path)]));
  const requireFromEntry = `process.getBuiltinModule("module").createRequire(${JSON.stringify(entry)})`;
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: dirname(entry),
    outfile: resolve(folder, "bundle.js"),
    bundle: true,
    write: false,
    metafile: true,
    format,
    platform: "node",
    target: `node${process.versions.node}`,
    // Node's own rules, since Node is what loads the packages.
    mainFields: ["main"],
    conditions: [],
    keepNames: true,
    sourcemap: "inline",
    sourcesContent: false,
    define: PLACE_NAMES,
    banner: { js: `var require = ${requireFromEntry};` },
    logLevel: "silent",
    plugins: [...plugins, packagesStayOutside(stamps), filesKnowTheirPlace(stamps)],
  });
  const entryPoint = Object.values(metafile.outputs)[0]?.entryPoint ?? "";
  return {
    kind: "bundle",
    code: outputFiles[0]?.text ?? "",
    extension: format === "esm" ? ".mjs" : ".cjs",
    stamps: [...stamps],
    isCommonJs: metafile.inputs[entryPoint]?.format === "cjs",
  } as const;
}

function nearestFile(name: string, folder: string): string[] {
  if (existsSync(resolve(folder, name))) return [resolve(folder, name)];
  return dirname(folder) === folder ? [] : nearestFile(name, dirname(folder));
}

/** The bundle lives far from the project, so each package is named by its full path. */
function packagesStayOutside(stamps: Map<string, string>): Plugin {
  const RESOLVING = Symbol();
  return {
    name: "packages",
    setup(bundler) {
      bundler.onResolve(
        { filter: /^[^./]|\.node$/ },
        async ({ path, kind, resolveDir, importer, pluginData }) => {
          if (pluginData === RESOLVING || isBuiltin(path)) return undefined;
          const isRequired = kind === "require-call" || kind === "require-resolve";
          const outside = (file: string) => ({
            path: isRequired || bundler.initialOptions.format === "cjs" ? file : pathToFileURL(file).href,
            external: true,
          });
          if (/^dagfleet($|\/)/.test(path)) return outside(createRequire(import.meta.url).resolve(path));
          const found = await bundler.resolve(path, { kind, resolveDir, importer, pluginData: RESOLVING });
          // A project with no packages of its own can still give its rows a schema.
          if (found.path === "" && /^zod($|\/)/.test(path))
            return outside(createRequire(import.meta.url).resolve(path));
          // A package's JSON is bundled, as Node would import it only with an attribute.
          const isPackageCode =
            found.path.includes(`${sep}node_modules${sep}`) && extname(found.path) !== ".json";
          if (!isPackageCode && extname(found.path) !== ".node") return undefined;
          stamps.set(found.path, stampOf(found.path));
          return outside(found.path);
        },
      );
    },
  };
}

function filesKnowTheirPlace(stamps: Map<string, string>): Plugin {
  return {
    name: "places",
    setup(bundler) {
      bundler.onLoad({ filter: /./, namespace: "file" }, async ({ path }) => {
        stamps.set(path, stampOf(path));
        const loader = /\.[cm]?([jt]sx?)$/.exec(path)?.[1] as Loader | undefined;
        const source = loader && (await readFile(path, "utf8"));
        if (!source || !OWN_PLACE.test(source)) return undefined;
        const place = { url: pathToFileURL(path).href, dirname: dirname(path), filename: path };
        // On the first line, so that line numbers hold.
        const contents = `var __dagfleetPlace = ${JSON.stringify(place)};${source.replace(/^#!/, "//")}`;
        return { contents, loader };
      });
    },
  };
}
