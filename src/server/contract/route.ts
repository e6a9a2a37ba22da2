import type { z } from "zod";
import type { Role } from "../../model/roles.js";

/** What a route takes and gives, and who may call it. Its key in `ROUTES` is its operation id. */
export interface Route {
  readonly method: "get" | "post" | "put" | "patch" | "delete";
  /** Under `/api/v1`, with `{name}` for each of `params`. */
  readonly path: string;
  /** The weakest role that is let in. */
  readonly role: Role;
  readonly summary: string;
  readonly description?: string;
  readonly params?: z.ZodObject;
  readonly query?: z.ZodObject;
  readonly body?: z.ZodObject;
  readonly response: z.ZodType;
  /** For an answer that is not JSON. */
  readonly contentType?: "text/plain" | "text/event-stream";
  readonly status?: 201;
  /** It is not a GET, yet writes nothing, so it has no audit entry and works while the store is in trouble. */
  readonly changesNothing?: true;
}

export type Routes = Readonly<Record<string, Route>>;

type Part<Of, Name extends string> = Of extends Record<Name, infer Schema> ? z.output<Schema> : undefined;

export type ParamsOf<Of extends Route> = Part<Of, "params">;
/** With the defaults filled in. A client may leave those out. */
export type QueryOf<Of extends Route> = Part<Of, "query">;
export type ParsedBodyOf<Of extends Route> = Part<Of, "body">;
export type BodyOf<Of extends Route> = Of extends { body: infer Schema } ? z.input<Schema> : undefined;
export type ResponseOf<Of extends Route> = z.output<Of["response"]>;
