// Turns ui/ into dist/ui: one page, and under assets/ the files whose names hold a hash.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { licenceOf } from "./bundle.mjs";

const FOLDER = "dist/ui";
const MAIN = "ui/src/main.tsx";

const urlOf = (file) => `/${path.relative(FOLDER, file)}`;

function headTags({ outputs }) {
  const files = Object.keys(outputs);
  const main = files.find((file) => outputs[file].entryPoint === MAIN);
  const icon = files.find((file) => file.endsWith(".svg") && "ui/icon.svg" in outputs[file].inputs);
  const fonts = files.filter((file) => file.endsWith(".woff2"));
  const shared = outputs[main].imports.filter(({ kind }) => kind === "import-statement");
  return [
    `<link rel="icon" href="${urlOf(icon)}">`,
    `<link rel="stylesheet" href="${urlOf(outputs[main].cssBundle)}">`,
    `<script type="module" src="${urlOf(main)}"></script>`,
    ...shared.map((chunk) => `<link rel="modulepreload" href="${urlOf(chunk.path)}">`),
    // A font that comes after the first paint has the whole page laid out again.
    ...fonts.map((font) => `<link rel="preload" as="font" crossorigin href="${urlOf(font)}">`),
  ];
}

function librariesIn({ outputs }) {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const names = inputs.map((file) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1]);
  return [...new Set(names.filter(Boolean))].sort();
}

export async function buildUi() {
  const { metafile, outputFiles } = await build({
    entryPoints: [MAIN],
    outdir: `${FOLDER}/assets`,
    publicPath: "/assets",
    entryNames: "[name]-[hash]",
    loader: { ".woff2": "file", ".svg": "file" },
    format: "esm",
    target: ["chrome123", "firefox120", "safari17.5"],
    bundle: true,
    splitting: true,
    minify: true,
    legalComments: "none",
    metafile: true,
    write: false,
  });
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(`${FOLDER}/assets`, { recursive: true });
  for (const { path: file, contents } of outputFiles) {
    const name = path.basename(file);
    // The main style sheet holds those of the lazy pages too.
    if (name.endsWith(".css") && !name.startsWith("main-")) continue;
    writeFileSync(file, contents);
    if (/\.(js|css)$/.test(name)) writeFileSync(`${file}.gz`, gzipSync(contents));
  }
  const page = readFileSync("ui/index.html", "utf8");
  writeFileSync(`${FOLDER}/index.html`, page.replace("<!-- assets -->", headTags(metafile).join("\n    ")));
  writeFileSync(`${FOLDER}/LICENSES.txt`, librariesIn(metafile).map(licenceOf).join("\n\n"));
}

// `node scripts/build-ui.mjs` rebuilds the UI under a server that is running.
if (process.argv[1] === import.meta.filename) await buildUi();
