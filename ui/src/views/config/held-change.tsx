import { Hand } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApiChange } from "../../api/queries";
import type { HeldChange } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Notice } from "../../components/status";
import { Ago } from "../../components/time";
import { toast } from "../../components/toast";
import { formatCount, plural, sentence } from "../../lib/format";
import { Issue } from "./issue";

const IDS_SHOWN = 60;

export function HeldItem({
  change,
  name = change.fleet_id,
}: {
  change: HeldChange;
  name?: string;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Issue
      icon={<Hand role="img" aria-label="held" data-severity="warning" />}
      title={`A change that would retire ${formatCount(change.retires.length)} of the ${plural(change.dags, "DAG")} of ${name} is held.`}
      aside={
        <Button size="small" onClick={() => setOpen(true)}>
          Review
        </Button>
      }
    >
      <div className="facts small">
        <code>{change.file}</code>
        <span>The fleet runs on as it was</span>
        <Ago at={change.since} />
      </div>
      {isOpen && <ConfirmDialog change={change} name={name} onClose={() => setOpen(false)} />}
    </Issue>
  );
}

function ConfirmDialog({
  change,
  name,
  onClose,
}: {
  change: HeldChange;
  name: string;
  onClose(): void;
}): ReactNode {
  const { mutateAsync, error, isPending } = useApiChange("/config/held/{change_id}/confirm");
  // An event may remove this dialog before the answer comes, and with it any callback of `mutate`.
  const confirm = (): void =>
    void mutateAsync({ params: { change_id: change.id } }).then(
      ({ retired }) => toast(`Retired ${plural(retired, "DAG")} of ${name}`),
      () => {},
    );
  return (
    <Dialog
      title={`The held change to ${name}`}
      description="Retired DAGs are no longer scheduled, and keep their history. If this is a mistake, undo the edit and the hold ends."
      onClose={onClose}
      closeLabel="Keep holding"
      actions={
        <Button variant="danger" needs="operator" busy={isPending} onClick={confirm}>
          Retire {plural(change.retires.length, "DAG")}
        </Button>
      }
    >
      <Ids verb="Retires" ids={change.retires} />
      <Ids verb="Adds" ids={change.adds} />
      <Ids verb="Changes" ids={change.changes} />
      {error && <Notice tone="bad">{sentence(error.message)}</Notice>}
    </Dialog>
  );
}

function Ids({ verb, ids }: { verb: string; ids: readonly string[] }): ReactNode {
  if (ids.length === 0) return null;
  return (
    <div>
      <h3>
        {verb} {plural(ids.length, "DAG")}
      </h3>
      <p className="mono muted">
        {ids.slice(0, IDS_SHOWN).join(", ")}
        {ids.length > IDS_SHOWN && ` and ${formatCount(ids.length - IDS_SHOWN)} more`}
      </p>
    </div>
  );
}
