import { Layout } from "./dag/layout.js";
import { Diagnostics } from "./diagnostics.js";
import { FileInputs, tablesOf } from "./file-inputs.js";
import { fieldsOf } from "./keys/fields.js";
import { mergeDefaults, respellLayer } from "./merge.js";
import type { Project } from "./project.js";
import { Pass } from "./scope.js";
import type { Mapping, Node, Place, ReadContext } from "./yaml/index.js";

/** Where a DAG came from. The DAGs of a fleet share one. */
export interface Origin {
  /** Its key in the file. */
  readonly at: Place;
  /** With its defaults merged in. */
  readonly config: Mapping;
  /** Its items are in the order of the DAG's tasks, and of its groups and lane groups. */
  readonly layout: Layout;
}

/**
 * The origins of one file's DAGs. Nodes take many times the memory of their text and are seldom asked for,
 * so they are not kept but parsed again, from the same text.
 */
export class Origins {
  #layers: Map<string, Mapping> | undefined;

  constructor(
    private readonly parse: (context: ReadContext) => Node | undefined,
    private readonly defaults: Mapping | undefined,
    private readonly project: Project,
  ) {}

  of(name: string, { source, offset }: Place): Origin {
    return new LazyOrigin({ source, offset }, name, this);
  }

  read(name: string, at: Place): Origin {
    const { project } = this;
    const pass = new Pass(name, new FileInputs(project, tablesOf(project)), new Diagnostics());
    this.#layers ??= this.#readLayers(pass.diagnostics);
    const own = this.#layers.get(name) ?? { ...at, kind: "mapping", entries: [] };
    const config = mergeDefaults(this.defaults, this.#layers.get("default"), own, pass);
    const scope = { pass, rows: [] };
    return { at, config, layout: new Layout(fieldsOf(config, scope), scope) };
  }

  #readLayers(diagnostics: Diagnostics): Map<string, Mapping> {
    const root = this.parse({ diagnostics, limits: this.project.limits });
    const layers = new Map<string, Mapping>();
    for (const { key, value } of root?.kind === "mapping" ? root.entries : []) {
      const name = key.text.toLowerCase() === "default" ? "default" : key.text;
      if (value.kind === "mapping") layers.set(name, respellLayer(value, diagnostics));
    }
    return layers;
  }
}

class LazyOrigin implements Origin {
  #read: Origin | undefined;

  constructor(
    readonly at: Place,
    private readonly name: string,
    private readonly origins: Origins,
  ) {}

  get config(): Mapping {
    return this.#whole().config;
  }

  get layout(): Layout {
    return this.#whole().layout;
  }

  #whole(): Origin {
    this.#read ??= this.origins.read(this.name, this.at);
    return this.#read;
  }
}
