// The API's routes and schemas. They need only zod, so the UI takes its types from here.
import { bulkRoutes } from "./bulk.js";
import { configRoutes } from "./config.js";
import { dagRoutes } from "./dags.js";
import { fleetRoutes } from "./fleets.js";
import { runRoutes } from "./runs.js";
import { systemRoutes } from "./system.js";
import { tableRoutes } from "./tables.js";
import { taskRoutes } from "./tasks.js";

export type * from "./bulk.js";
export type * from "./common.js";
export type * from "./config.js";
export type * from "./dags.js";
export type * from "./fleets.js";
export type * from "./graph.js";
export type * from "./route.js";
export type * from "./runs.js";
export type * from "./system.js";
export type * from "./tables.js";
export type * from "./tasks.js";

export const API_ROOT = "/api/v1";

export const ROUTES = {
  ...fleetRoutes,
  ...dagRoutes,
  ...bulkRoutes,
  ...runRoutes,
  ...taskRoutes,
  ...configRoutes,
  ...tableRoutes,
  ...systemRoutes,
};

/** By operation id, as in `ResponseOf<Api["getRun"]>`. */
export type Api = typeof ROUTES;
