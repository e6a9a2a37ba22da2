/** Turns the builders' config into the nodes that a YAML file would give. */
import { dirname, relative } from "node:path";
import type { Position } from "../../model/diagnostic.js";
import type { Config } from "../../sdk/config.js";
import { finalPlace } from "../read/final.js";
import { type Node, type Place, placeAt, type Scalar, scalarFromValue } from "../yaml/index.js";

/** One position, for nodes that are data and for those that are read as YAML's are. */
interface Places {
  readonly data: Place;
  readonly spelt: Place;
}

function placesAt(position: Position): Places {
  const spelt = placeAt(position);
  return { spelt, data: finalPlace(spelt, "code") };
}

/** `file` is the DAG file, and `at` the place of whatever has none of its own. */
export function nodeOfConfig(root: Config, at: Position, file: string): Node {
  const nodeOf = (config: Config, outer: Places): Node => {
    if (typeof config !== "object" || config === null) return scalarFromValue(config, outer.data);
    if (!("kind" in config))
      return { kind: "list", ...outer.data, items: config.map((item) => nodeOf(item, outer)) };
    if (config.kind === "value") return scalarFromValue(config.value, outer.data);
    if (config.kind === "function") {
      const path = relative(dirname(outer.data.source.file), config.file ?? file);
      return scalarFromValue(`./${path}#${config.name}`, outer.data);
    }
    const places = config.at ? placesAt(config.at) : outer;
    const place = config.spelt ? places.spelt : places.data;
    if (config.kind === "text") return scalarFromValue(config.text, place);
    const key = (name: string): Scalar => scalarFromValue(name, places.data);
    const entries = config.entries.map(([name, value]) => ({ key: key(name), value: nodeOf(value, places) }));
    return { kind: "mapping", ...place, entries };
  };
  return nodeOf(root, placesAt(at));
}
