/** Turns the DAGs that a file made into what the compiler is told of them. */
import type { Position } from "../../../model/diagnostic.js";
import { exportedDags } from "../../../runtime/dag-exports.js";
import type { FunctionConfig } from "../../../sdk/config.js";
import type { DagDefinition } from "../../../sdk/definition.js";
import { observeBuilders } from "../../../sdk/observer.js";
import { fieldsOf, keepsShape } from "../../../sdk/row-schema.js";
import type { Definition } from "../messages.js";
import type { Built } from "./build.js";
import { describeThrown } from "./mishaps.js";
import type { Places } from "./places.js";
import { reportAt } from "./report.js";

/** Deeper than any builder's own calls. */
const BUILDER_DEPTH = 12;

export class Definitions {
  /** Those that this file made. Another DAG file that it imports makes its own. */
  readonly #made: DagDefinition[] = [];
  readonly #start: Position;
  /** In the order in which they are described. */
  all: DagDefinition[] = [];

  constructor(
    private readonly file: string,
    private readonly places: Places,
  ) {
    this.#start = { file, line: 1, column: 1 };
    observeBuilders({
      callSite: () => places.onStack(BUILDER_DEPTH)[0],
      defined: (definition) => {
        if (places.onStack(Number.POSITIVE_INFINITY).some((at) => at.file === file))
          this.#made.push(definition);
      },
    });
  }

  /** The JSON of the answer, or undefined when the file gives nothing at all. */
  describe({ dagFile, modules }: Built): string | undefined {
    const exported = exportedDags(dagFile) as Set<DagDefinition>;
    this.all = [...new Set([...this.#made, ...exported])];
    if (this.all.length === 0 && !Object.values(dagFile).some(Array.isArray)) return undefined;
    const definitions = this.all.map((definition): Definition => {
      const { id, config, schema } = definition;
      if (!this.#isSound(definition, exported) || id === undefined || !config) return { id };
      const fields = schema && keepsShape(schema) ? [...(fieldsOf(schema)?.keys() ?? [])] : undefined;
      return { id, config, schema: schema && { fields } };
    });
    const exports = exportsByFunction([[this.file, dagFile], ...modules]);
    return JSON.stringify({ type: "evaluated", definitions }, (_, value) =>
      typeof value?.target === "function"
        ? { ...value, target: undefined, ...exports.get(value.target) }
        : value,
    );
  }

  #isSound(definition: DagDefinition, exported: Set<DagDefinition>): boolean {
    const { at = this.#start, fault, name, id } = definition;
    const dagId = name === "" ? undefined : name;
    const refuse = (where: Position, message: string, hint?: string): false => {
      reportAt(where, "error", message, { hint, dagId });
      return false;
    };
    if (fault) return refuse(this.places.ofThrown(fault.thrown) ?? at, describeThrown(fault.thrown));
    if (!exported.has(definition))
      return refuse(at, `The DAG "${name}" is not exported.`, "Export it, alone or in a list.");
    if (typeof id === "string") return true;
    // The compiler sees that two DAGs have one id, but not that two fleets would have one set of functions.
    const twins = [...exported].filter((other) => other.name === name);
    return twins.length === 1 || refuse(at, `Two fleets in this file have the id template ${name}.`);
  }
}

function exportsByFunction(modules: Built["modules"]): Map<unknown, Pick<FunctionConfig, "file" | "name">> {
  const found = new Map<unknown, Pick<FunctionConfig, "file" | "name">>();
  for (const [file, exports] of modules) {
    for (const [name, value] of Object.entries(exports))
      if (typeof value === "function" && /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(name))
        found.set(value, { file, name });
  }
  return found;
}
