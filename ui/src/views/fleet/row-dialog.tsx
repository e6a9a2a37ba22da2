import { useMutation, useQuery } from "@tanstack/react-query";
import { Lock, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { ApiError, call, hasCode } from "../../api/client";
import { useApiChange } from "../../api/queries";
import type { RowEdit, RowPlan, Table } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Loaded, Notice } from "../../components/status";
import { toast } from "../../components/toast";
import { sentence } from "../../lib/format";
import { paths } from "../../lib/paths";
import { CellField } from "./cell-field";
import { Plan } from "./plan";

const TABLE = "/fleets/{fleet_id}/table";
const SAVE_LABELS = { add: "Add the row", edit: "Save the row", remove: "Remove the row" };
const DONE_LABELS = { add: "Added", edit: "Saved", remove: "Removed" };

interface RowDialogProps {
  fleetId: string;
  /** Absent for a new row. */
  rowKey?: string;
  onClose(): void;
}

export function RowDialog({ fleetId, rowKey, onClose }: RowDialogProps): ReactNode {
  const input = { params: { fleet_id: fleetId }, query: { key: rowKey, limit: 1 } };
  // Events must not renew it: the revision has to be that of what the person saw.
  const table = useQuery({
    queryKey: [TABLE, input],
    queryFn: () => call("get", TABLE, input),
    meta: { every: "never" },
    gcTime: 0,
  });
  const title = rowKey === undefined ? "Add a row" : `Edit ${rowKey}`;
  if (table.isPending) return null;
  const isGone = rowKey !== undefined && table.data?.rows.length === 0;
  if (table.data?.writable && !isGone)
    return (
      <RowForm
        {...{ fleetId, rowKey, title, onClose }}
        table={table.data}
        reload={() => void table.refetch()}
      />
    );
  return (
    <Dialog title={title} onClose={onClose} closeLabel="Close">
      <Loaded query={table}>
        {({ reason }) =>
          reason ? (
            <Notice tone="warn" icon={Lock}>
              <b>This table cannot be edited here.</b> {sentence(reason)}
            </Notice>
          ) : (
            <Notice tone="warn">The table no longer has this row.</Notice>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function announce(action: RowEdit["action"], { key, added: [dag] }: RowPlan): void {
  toast(`${DONE_LABELS[action]} ${key}`, dag && <Link href={paths.dag(dag.dag_id)}>Open {dag.dag_id}</Link>);
}

/** The first submit checks the edit and shows its plan. The second writes exactly that edit. */
function RowForm(props: RowDialogProps & { title: string; table: Table; reload(): void }): ReactNode {
  const { fleetId, rowKey, title, table, reload, onClose } = props;
  const params = { fleet_id: fleetId };
  const row = rowKey === undefined ? undefined : table.rows[0];
  const [firstSeen] = useState(row?.cells);
  // Only cells that were typed in are sent, so a reload keeps both these and another person's.
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const plan = useMutation({
    mutationFn: (body: RowEdit) => call("post", "/fleets/{fleet_id}/table/plan", { params, body }),
  });
  const save = useApiChange("/fleets/{fleet_id}/table/edits");
  const startOver = (): void => {
    plan.reset();
    save.reset();
  };
  const review = (edit: Omit<RowEdit, "key" | "revision">): void => {
    save.reset();
    plan.mutate({ ...edit, key: rowKey, revision: table.revision ?? "" });
  };
  const planned = plan.isSuccess && !save.isError ? plan.variables : undefined;
  const submit = (): void => {
    if (!planned) review({ action: row ? "edit" : "add", values: Object.fromEntries(typed) });
    else
      save.mutate(
        { params, body: planned },
        {
          onSuccess(done) {
            announce(planned.action, done);
            onClose();
          },
        },
      );
  };
  const error = save.error ?? plan.error;
  const faults = table.columns.map(({ name }) =>
    error instanceof ApiError
      ? error.fields.find(({ path }) => path === `body.values.${name}`)?.message
      : undefined,
  );
  const reloadButton = (
    <Button
      size="small"
      onClick={() => {
        startOver();
        reload();
      }}
    >
      Load it again
    </Button>
  );
  const isRemoving = planned?.action === "remove";
  return (
    <Dialog
      title={title}
      description={
        <>
          This is written to <code>{table.file}</code>
          {row && `, line ${row.line}`}, and is live at once.
        </>
      }
      onClose={onClose}
      onSubmit={submit}
      actions={
        <>
          <Button
            type="submit"
            variant={isRemoving ? "danger" : "primary"}
            busy={plan.isPending || save.isPending}
            disabled={row && typed.size === 0 && !planned}
          >
            {planned ? SAVE_LABELS[planned.action] : "Review"}
          </Button>
          {row && (
            <Button
              className="dialog-aside"
              variant="quiet"
              icon={isRemoving ? undefined : Trash2}
              onClick={() => (isRemoving ? startOver() : review({ action: "remove" }))}
            >
              {isRemoving ? "Keep it" : "Remove"}
            </Button>
          )}
        </>
      }
    >
      {row?.error && <Notice tone="warn">{sentence(row.error)}</Notice>}
      {!isRemoving && (
        <div className="cell-fields">
          {table.columns.map((column, at) => (
            <CellField
              key={column.name}
              column={column}
              isKey={column.name === table.key}
              value={typed.get(column.name) ?? row?.cells[at] ?? ""}
              theirs={row?.cells[at] === firstSeen?.[at] ? undefined : row?.cells[at]}
              error={faults[at]}
              onChange={(value) => {
                if (save.isPending) return;
                setTyped(new Map(typed).set(column.name, value));
                startOver();
              }}
            />
          ))}
        </div>
      )}
      {planned && plan.data && <Plan plan={plan.data} />}
      {error && !faults.some(Boolean) && (
        <Notice tone="bad" action={hasCode(error, "conflict") && reloadButton}>
          {hasCode(error, "conflict") && <b>Nothing was written. </b>}
          {sentence(error.message)}
        </Notice>
      )}
    </Dialog>
  );
}
