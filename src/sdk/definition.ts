import type { Position } from "../model/diagnostic.js";
import { DAG_BRAND, type ExportedDag } from "../runtime/dag-exports.js";
import type { Config, MappingConfig } from "./config.js";
import type { RowSchema } from "./row-schema.js";
import type { Draft } from "./scope.js";

/** What `dag` and `fleet` return. A DAG file exports it. */
export class DagDefinition implements ExportedDag {
  readonly [DAG_BRAND] = true;
  /** As YAML would spell it. */
  id: Config | undefined;
  config: MappingConfig | undefined;
  schema: RowSchema | undefined;
  /** Kept for later, so that the other DAGs of its file still load. */
  fault: { readonly thrown: unknown } | undefined;

  constructor(
    readonly at: Position | undefined,
    private readonly draft: Draft,
  ) {}

  get functions(): ReadonlyMap<string, unknown> {
    return this.draft.functions;
  }

  get name(): string {
    return this.draft.name;
  }
}
