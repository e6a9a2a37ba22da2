/** What exported task code gets from `import … from "dagfleet"`. */
export { FailTask, SkipLane, SkipTask, SlowDown } from "../../runtime/signals.js";
export * from "../../sdk/index.js";
