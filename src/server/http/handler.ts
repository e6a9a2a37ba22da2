import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Service } from "../../service/service.js";
import type { AuditEvent } from "../../store/audit.js";
import type { Caller } from "../access/callers.js";
import type { OpenStreams } from "../access/open-streams.js";
import type { ChangeFeed } from "../change-feed.js";
import type { ParamsOf, ParsedBodyOf, QueryOf, ResponseOf, Route, Routes } from "../contract/route.js";
import type { DagIndex } from "../views/dag-index.js";
import type { RunReader } from "../views/run-reader.js";
import type { Input } from "./input.js";

export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: { caller: Caller };
}

/** What all handlers share. */
export interface Parts {
  readonly service: Service;
  readonly dags: DagIndex;
  readonly runs: RunReader;
  readonly feed: ChangeFeed;
  readonly streams: OpenStreams;
}

/** One request, checked against its route. */
export interface Call<Of extends Route> extends Input {
  readonly params: ParamsOf<Of>;
  readonly query: QueryOf<Of>;
  readonly body: ParsedBodyOf<Of>;
  readonly caller: Caller;
  readonly http: Context<HttpEnv>;
}

/** What a route that writes must return. `audit` is null only if nothing was changed. */
export interface Audited<Answer> {
  readonly answer: Answer;
  readonly audit: Omit<AuditEvent, "at" | "actor"> | null;
}

type Result<Of extends Route> = Of extends { method: "get" } | { changesNothing: true }
  ? ResponseOf<Of> | Response
  : Audited<ResponseOf<Of>>;

export type Handlers<Of extends Routes> = {
  readonly [Name in keyof Of]: (
    call: Call<Of[Name]>,
    parts: Parts,
  ) => Result<Of[Name]> | Promise<Result<Of[Name]>>;
};
