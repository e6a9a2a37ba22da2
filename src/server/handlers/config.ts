import type { ConfigStatus, ShownDiagnostic, SourceStatus } from "../../model/config-status.js";
import { isoTime } from "../../model/time.js";
import { askConfig, NoServer } from "../../service/config-requests.js";
import { confirmationAudit, confirmChange, heldJson, NotHeld } from "../../service/live-config/confirm.js";
import type { Service } from "../../service/service.js";
import type { Config, ConfigDiagnostic, configRoutes, RowFunction } from "../contract/config.js";
import { ApiError } from "../http/errors.js";
import type { Handlers } from "../http/handler.js";

const MOST_KEPT_NAMED = 100;
const NOTHING: ConfigStatus = {
  errors: 0,
  warnings: 0,
  diagnostics: [],
  held: [],
  sources: [],
  templates: [],
  settling: [],
};

export const configHandlers: Handlers<typeof configRoutes> = {
  getConfig: ({ query }, { service }) => configJson(service, query.dag_id),

  async reloadConfig(_, { service }) {
    await askConfig(service, "reload", null).catch(rethrowForApi);
    return { answer: await configJson(service), audit: { action: "reload", target: "config" } };
  },

  async confirmChange({ params }, { service }) {
    const { change } = await confirmChange(service, params.change_id).catch(rethrowForApi);
    return {
      answer: { fleet_id: change.fleet, retired: change.retires.length },
      audit: confirmationAudit(change),
    };
  },
};

export function rethrowForApi(error: unknown): never {
  if (error instanceof NotHeld) throw new ApiError("not_found", error.message);
  throw error instanceof NoServer ? new ApiError("unavailable", error.message) : error;
}

async function configJson({ store, catalog }: Service, dagId?: string): Promise<Config> {
  const { errors, warnings, diagnostics, held, sources, settling } =
    (await store.notes.get("config")) ?? NOTHING;
  const fleet = dagId === undefined ? undefined : catalog.dags.get(dagId)?.fleet;
  const concerns = (diagnostic: ShownDiagnostic): boolean =>
    dagId === undefined ||
    diagnostic.dagId === dagId ||
    diagnostic.kept.includes(dagId) ||
    (diagnostic.severity === "warning" && diagnostic.dagId !== undefined && diagnostic.dagId === fleet);
  return {
    errors,
    warnings,
    diagnostics: diagnostics.filter(concerns).map(diagnosticJson),
    held: held.map(heldJson),
    sources: sources.map(sourceJson),
    settling: [...settling],
  };
}

function diagnosticJson(diagnostic: ShownDiagnostic): ConfigDiagnostic {
  const {
    severity,
    message,
    hint = null,
    file,
    line,
    column,
    dagId = null,
    excerpt,
    related = [],
    kept,
  } = diagnostic;
  return {
    severity,
    message,
    hint,
    file,
    line,
    column,
    dag_id: dagId,
    excerpt: excerpt ? { first_line: excerpt.firstLine, lines: [...excerpt.lines] } : null,
    related: [...related],
    kept: { count: kept.length, dag_ids: kept.slice(0, MOST_KEPT_NAMED) },
  };
}

function sourceJson({ refreshSeconds, fetchedAt, nextAt, error, ...place }: SourceStatus): RowFunction {
  return {
    ...place,
    refresh_s: refreshSeconds ?? null,
    state: error !== undefined ? "failed" : fetchedAt === undefined ? "waiting" : "ok",
    fetched_at: isoTime(fetchedAt ?? null),
    next_at: isoTime(nextAt ?? null),
    error: error ?? null,
  };
}
