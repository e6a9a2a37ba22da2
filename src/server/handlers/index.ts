import type { Api } from "../contract/index.js";
import type { Handlers } from "../http/handler.js";
import { bulkHandlers } from "./bulk.js";
import { configHandlers } from "./config.js";
import { dagHandlers } from "./dags.js";
import { fleetHandlers } from "./fleets.js";
import { runHandlers } from "./runs.js";
import { systemHandlers } from "./system.js";
import { tableHandlers } from "./tables.js";
import { taskHandlers } from "./tasks.js";

/** One for each of `ROUTES`. */
export const HANDLERS: Handlers<Api> = {
  ...fleetHandlers,
  ...dagHandlers,
  ...bulkHandlers,
  ...runHandlers,
  ...taskHandlers,
  ...configHandlers,
  ...tableHandlers,
  ...systemHandlers,
};
