import { z } from "zod";
import { cellText } from "../../core/cells.js";
import { UserError } from "../../model/user-error.js";
import { entriesOf } from "../../model/value.js";
import { askConfig } from "../../service/config-requests.js";
import type { EditPlan, EditRequest, Refused, TableDescription } from "../../service/row-editing/index.js";
import type { RowPlan, TableColumn, tableRoutes } from "../contract/tables.js";
import { ApiError } from "../http/errors.js";
import type { Call, Handlers } from "../http/handler.js";
import { pageFrom, readCursor } from "../http/paging.js";
import { abridged } from "./audit-details.js";
import { rethrowForApi } from "./config.js";

const CODES = { invalid: "bad_request", conflict: "conflict", missing: "not_found" } as const;

export const tableHandlers: Handlers<typeof tableRoutes> = {
  async getTable({ params, query: { key, has_dag: hasDag, limit, cursor } }, { service }) {
    const offset = readCursor(cursor, z.int().nonnegative()) ?? 0;
    const wanted = { fleet: params.fleet_id, key, hasDag, offset, limit: limit + 1 };
    const table = await unlessRefused(askConfig(service, "describeTable", wanted));
    const { items, next_cursor } = pageFrom(table.rows, limit, () => offset + limit);
    return {
      source: table.source,
      file: table.file ?? null,
      writable: table.reason === undefined,
      reason: table.reason ?? null,
      revision: table.revision ?? null,
      key: table.key ?? null,
      columns: table.columns.map(columnJson),
      total: table.total,
      rows: items.map(({ key, line, cells, dagId = null, error = null }) => {
        return { key, line, cells: [...cells], dag_id: dagId, error };
      }),
      next_cursor,
    };
  },

  async planRowEdit(call, { service }) {
    const plan = await unlessRefused(askConfig(service, "planRowEdit", requestOf(call)));
    return planJson({ ...plan, revision: call.body.revision });
  },

  async editRow(call, { service }) {
    const { action, key, values, revision } = call.body;
    const plan = await unlessRefused(askConfig(service, "editRow", requestOf(call)));
    const audit = {
      action: `${action}_row`,
      target: call.params.fleet_id,
      details: abridged({ key: key ?? plan.key, values }),
    };
    return { answer: planJson(plan), audit: plan.revision === revision ? null : audit };
  },
};

function requestOf({
  params,
  body,
  exactField,
}: Call<(typeof tableRoutes)["editRow" | "planRowEdit"]>): EditRequest {
  const { action, key, revision } = body;
  if ((action === "add") !== (key === undefined))
    throw new UserError(
      key === undefined ? `"${action}" needs the key of a row` : "a new row's key goes among its values",
    );
  const values = (entriesOf(exactField("values") ?? {}) ?? []).map(
    ([name, value]) => [cellText(name), value] as const,
  );
  return { fleet: params.fleet_id, action, key, revision, values };
}

async function unlessRefused<Answer extends object>(asked: Promise<Answer | Refused>): Promise<Answer> {
  const answer = await asked.catch(rethrowForApi);
  if (!("refused" in answer)) return answer;
  const { kind, message, cells } = answer.refused;
  const fields = cells.map(({ column, message }) => ({ path: `body.values.${column}`, message }));
  throw new ApiError(CODES[kind], message, fields.length > 0 ? fields : undefined);
}

function columnJson(column: TableDescription["columns"][number]): TableColumn {
  const { name, type, description = null, required, default: preset, pattern = null, isWritable } = column;
  return {
    name,
    type,
    description,
    required: required && preset === undefined,
    default: preset === undefined || preset === null ? null : cellText(preset),
    enum: column.enum?.map(cellText) ?? null,
    pattern,
    writable: isWritable,
  };
}

function planJson({ key, revision, added, changed, removed }: EditPlan): RowPlan {
  return {
    key,
    revision,
    added: added.map((dag_id) => ({ dag_id })),
    changed: changed.map(({ dagId, changes }) => ({ dag_id: dagId, changes: [...changes] })),
    removed: removed.map((dag_id) => ({ dag_id })),
  };
}
