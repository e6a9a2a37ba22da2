import type { Scenario } from "../harness/scenario.js";

/** In the order of the report. Each file's default export is a list of scenarios. */
export const SCENARIOS: readonly Scenario[] = [
  await import("./fan-out.js"),
  await import("./chain.js"),
  await import("./stages.js"),
  await import("./million.js"),
  await import("./market.js"),
  await import("./loading.js"),
  await import("./export.js"),
  await import("./first-run.js"),
  await import("./service.js"),
  await import("./ui-fleet.js"),
  await import("./ui-run.js"),
  await import("./broker.js"),
  await import("./floors.js"),
].flatMap((file): Scenario[] => file.default);
