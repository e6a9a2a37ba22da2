export { nodeFromData, nodeFromValue, scalarFromValue } from "./from-data.js";
export * from "./node.js";
export { parseYaml, type ReadContext, readConfigText, readYamlFile } from "./read.js";
export { booleanFromText, isAmbiguous, numberFromText, yamlReading } from "./scalar.js";
export { collectionOf, valueOfNode, valueOfScalar } from "./value.js";
