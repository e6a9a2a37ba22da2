/** Loaded with the first operator that is not ours, which most projects never have. */
export { entry, entryArguments } from "../../operators/foreign/protocol.js";
export { verdictOf } from "../../operators/foreign/verdict.js";
export { ForeignArguments } from "./arguments.js";
