import { LosslessNumber, parse, stringify } from "lossless-json";
import type { Api, BodyOf, ErrorBody, ErrorCode, ParamsOf, QueryOf, ResponseOf } from "./types";

export const API_ROOT = "/api/v1";

type AnyRoute = Api[keyof Api];
export type Method = AnyRoute["method"];
export type PathOf<M extends Method> = { [Each in Method]: Extract<AnyRoute, { method: Each }>["path"] }[M];
type RouteAt<M extends Method, P> = Extract<AnyRoute, { method: M; path: P }>;

type Given<Name extends string, Value> = Value extends undefined ? unknown : Record<Name, Value>;

export type Input<M extends Method, P> = Given<"params", ParamsOf<RouteAt<M, P>>> &
  Given<"body", BodyOf<RouteAt<M, P>>> & { query?: Partial<QueryOf<RouteAt<M, P>>> };
export type Output<M extends Method, P> = ResponseOf<RouteAt<M, P>>;

export interface AnyInput {
  params?: Record<string, unknown>;
  query?: Record<string, unknown>;
  body?: unknown;
}

export interface CallOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** Keeps big integers and `1.0` as they are written. It is slower, so it is for conf, rows and outputs. */
  exact?: boolean;
}

export class ApiError extends Error {
  constructor(
    readonly code: ErrorCode | "unreachable",
    message: string,
    readonly fields: NonNullable<ErrorBody["error"]["fields"]> = [],
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, ...codes: ApiError["code"][]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** A number that JavaScript would print otherwise stays a `LosslessNumber`. */
export function parseExact(text: string): unknown {
  return parse(text, null, (digits) =>
    String(Number(digits)) === digits ? Number(digits) : new LosslessNumber(digits),
  );
}

export function printExact(value: unknown, indent?: number): string {
  return stringify(value, null, indent) ?? "";
}

export function apiUrl(path: string, { params = {}, query = {} }: AnyInput): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query))
    for (const value of [given].flat()) if (value !== undefined) search.append(name, String(value));
  const filled = path.replace(/{(\w+)}/g, (_, name: string) => encodeURIComponent(String(params[name])));
  return `${API_ROOT}${filled}${search.size > 0 ? `?${search}` : ""}`;
}

async function request(
  method: Method,
  path: string,
  given: AnyInput,
  { signal, headers }: CallOptions,
): Promise<Response> {
  const body = given.body === undefined ? undefined : printExact(given.body);
  const init = { method: method.toUpperCase(), body, signal, headers };
  const response = await fetch(apiUrl(path, given), init).catch((error: unknown) => {
    throw signal?.aborted ? error : new ApiError("unreachable", "The server cannot be reached.");
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const { error } = (await response.json().catch(() => ({}))) as Partial<ErrorBody>;
  if (error?.code) throw new ApiError(error.code, error.message, error.fields);
  throw new ApiError("unreachable", `The server answered with status ${response.status}.`);
}

/** For an answer that is not JSON, such as a log. Anything but a success is thrown as an `ApiError`. */
export function send<M extends Method, P extends PathOf<M>>(
  method: M,
  path: P,
  input: Input<M, P>,
  options: CallOptions = {},
): Promise<Response> {
  return request(method, path, input as AnyInput, options);
}

/** Paths are those of the contract, as in `call("get", "/runs/{run_id}", { params: { run_id } })`. */
export async function call<M extends Method, P extends PathOf<M>>(
  method: M,
  path: P,
  input: Input<M, P>,
  options: CallOptions = {},
): Promise<Output<M, P>> {
  const response = await request(method, path, input as AnyInput, options);
  return (options.exact ? parseExact(await response.text()) : await response.json()) as Output<M, P>;
}
