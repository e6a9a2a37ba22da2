import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import type { Diagnostic } from "../model/diagnostic.js";
import { Diagnostics } from "./diagnostics.js";
import type { FileInputs } from "./file-inputs.js";
import { mergeFiles, respellLayer } from "./merge.js";
import type { Project } from "./project.js";
import {
  describeNode,
  isNull,
  type Mapping,
  type Node,
  nodeFromData,
  readYamlFile,
  startOfFile,
} from "./yaml/index.js";

/** The first that exists is read. */
const NAMES = ["defaults.yml", "defaults.yaml"];

export function isDefaultsFile(file: string): boolean {
  return NAMES.includes(basename(file));
}

interface Layer {
  readonly node?: Mapping;
  readonly diagnostics: readonly Diagnostic[];
}

/** The defaults files of a project, each read once. */
export class DefaultsFiles {
  readonly #layers = new Map<string, Layer>();

  constructor(private readonly project: Project) {}

  /** What applies to a file, with the nearest winning. A broken defaults file is reported to each that needs it. */
  for(file: string, inputs: FileInputs, diagnostics: Diagnostics): Mapping | undefined {
    let merged: Mapping | undefined;
    const isData = this.project.defaultsData !== undefined;
    for (const folder of isData ? [""] : this.#foldersOf(file)) {
      if (!isData) for (const name of NAMES) inputs.addDataFile(join(folder, name));
      const layer = this.#layers.get(folder) ?? this.#read(folder);
      this.#layers.set(folder, layer);
      for (const diagnostic of layer.diagnostics) diagnostics.add(diagnostic);
      if (layer.node) merged = merged ? mergeFiles(merged, layer.node) : layer.node;
    }
    return merged;
  }

  /** Outermost first: every folder from the root down to the file, or only those two when it lies elsewhere. */
  #foldersOf(file: string): string[] {
    const root = this.project.defaultsFolder;
    if (!isAbsolute(file)) return [root];
    if (!file.startsWith(join(root, sep))) return [root, dirname(file)];
    const folders = [dirname(file)];
    for (
      let folder = dirname(file);
      folder !== root && folder !== dirname(folder);
      folder = dirname(folder)
    ) {
      folders.unshift(dirname(folder));
    }
    return folders;
  }

  #read(folder: string): Layer {
    const { limits, defaultsData } = this.project;
    const diagnostics = new Diagnostics();
    let root: Node | undefined;
    if (defaultsData === undefined) {
      const [file, other] = NAMES.map((name) => join(folder, name)).filter((path) => existsSync(path));
      if (other)
        diagnostics.warning(startOfFile(other), `This file is not read, since ${NAMES[0]} is beside it.`);
      root = file === undefined ? undefined : readYamlFile(file, { diagnostics, limits });
    } else root = nodeFromData(defaultsData, startOfFile("<defaults>"), { diagnostics, limits });
    return { node: root && layerOf(root, diagnostics), diagnostics: diagnostics.list };
  }
}

function layerOf(root: Node, diagnostics: Diagnostics): Mapping | undefined {
  if (isNull(root)) return undefined;
  if (root.kind !== "mapping")
    return diagnostics.error(root, `Defaults must be a mapping of DAG keys, not ${describeNode(root)}.`);
  const [wrapper, ...others] = root.entries;
  if (wrapper?.key.text !== "default" || others.length > 0) return respellLayer(root, diagnostics);
  const message =
    'What is under "default" is taken as the defaults, but dag-factory wants them at the top of this file.';
  diagnostics.warning(wrapper.key, message, { differs: true });
  return layerOf(wrapper.value, diagnostics);
}
