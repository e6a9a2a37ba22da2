import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { ErrorBody } from "./contract/common.js";
import { API_ROOT, ROUTES } from "./contract/index.js";
import type { Route } from "./contract/route.js";

export function openApiDocument(version: string): Record<string, unknown> {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  for (const [name, route] of Object.entries<Route>(ROUTES))
    app.openAPIRegistry.registerPath(operation(name, route));
  return {
    ...app.getOpenAPI31Document({
      openapi: "3.1.0",
      info: { title: "dagfleet", version },
      servers: [{ url: API_ROOT }],
      security: [{ token: [] }],
    }),
  };
}

function operation(operationId: string, route: Route): RouteConfig {
  const { method, path, summary, role, params, query, body, response, status = 200 } = route;
  const json = "application/json";
  return {
    method,
    path,
    operationId,
    summary,
    description: `${route.description ?? ""} Needs the role \`${role}\`.`.trim(),
    tags: [path.split("/")[1] ?? ""],
    "x-role": role,
    request: { params, query, body: body && { content: { [json]: { schema: body } } } },
    responses: {
      [status]: { description: summary, content: { [route.contentType ?? json]: { schema: response } } },
      default: { description: "An error", content: { [json]: { schema: ErrorBody } } },
    },
  };
}
