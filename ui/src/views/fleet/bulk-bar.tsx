import { Ban, CalendarRange, Pause, Play, Power, RotateCcw, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApiChange } from "../../api/queries";
import { useCan } from "../../api/session";
import { Button } from "../../components/button";
import { toast, toastError } from "../../components/toast";
import { formatCount, plural } from "../../lib/format";
import { BackfillDialog } from "./backfill-dialog";
import { CancelDialog, RetryDialog, TriggerDialog } from "./bulk-dialogs";
import type { Selection } from "./selection";

const ACTIONS = [
  { label: "Trigger", icon: Play, Dialog: TriggerDialog },
  { label: "Retry", icon: RotateCcw, Dialog: RetryDialog },
  { label: "Backfill", icon: CalendarRange, Dialog: BackfillDialog },
  { label: "Cancel runs", icon: Ban, Dialog: CancelDialog },
];

/** Its children are shown while nothing is selected. */
export function BulkBar({ selection, children }: { selection: Selection; children: ReactNode }): ReactNode {
  // A dialog keeps the DAGs that it was opened for, while live changes move rows out of the filter.
  const [open, setOpen] = useState<{ action: (typeof ACTIONS)[number]; ids: string[] }>();
  const mayAct = useCan("operator");
  const { size } = selection.ids;
  return (
    <div className="row bulk-bar" data-active={size > 0 || undefined}>
      <span className={size > 0 ? "strong" : "muted"} role="status">
        {size > 0 ? `${formatCount(size)} selected` : children}
      </span>
      {size === 0 && mayAct && (
        <span className="muted small push wide-only">
          Select rows to trigger, retry, backfill or pause them
        </span>
      )}
      {size > 0 && (
        <>
          <Button
            variant="quiet"
            size="small"
            icon={X}
            aria-label="Clear the selection"
            onClick={() => selection.setAll(false)}
          />
          <div className="row push">
            {ACTIONS.map((action) => (
              <Button
                key={action.label}
                icon={action.icon}
                onClick={() => setOpen({ action, ids: [...selection.ids] })}
              >
                {action.label}
              </Button>
            ))}
            <PauseButton ids={selection.ids} pauses />
            <PauseButton ids={selection.ids} />
          </div>
        </>
      )}
      {open && <open.action.Dialog ids={open.ids} onClose={() => setOpen(undefined)} />}
    </div>
  );
}

function PauseButton({ ids, pauses }: { ids: ReadonlySet<string>; pauses?: boolean }): ReactNode {
  const { mutateAsync, isPending } = useApiChange(pauses ? "/dags/pause" : "/dags/unpause");
  const act = (): Promise<void> =>
    mutateAsync({ body: { select: { dag_ids: [...ids] } } }).then(({ selected, changed }) => {
      const rest =
        selected > changed && `${formatCount(selected - changed)} already ${pauses ? "paused" : "on"}.`;
      toast(`${pauses ? "Paused" : "Resumed"} ${plural(changed, "DAG")}`, rest || undefined);
    }, toastError);
  return (
    <Button icon={pauses ? Pause : Power} busy={isPending} onClick={act}>
      {pauses ? "Pause" : "Resume"}
    </Button>
  );
}
