import { CalendarRange, Pause, Play, Power } from "lucide-react";
import type { ReactNode } from "react";
import { useApiChange } from "../../api/queries";
import { useCan } from "../../api/session";
import type { DagDetail } from "../../api/types";
import { Button } from "../../components/button";
import { toastError } from "../../components/toast";
import { useUrlState } from "../../lib/url-state";
import { BackfillDialog } from "../fleet/backfill-dialog";
import { TriggerDialog } from "./trigger-dialog";

export function DagActions({ dag }: { dag: DagDetail }): ReactNode {
  const { dag_id, paused } = dag;
  const [dialog, open] = useUrlState("dialog");
  const pause = useApiChange(paused ? "/dags/unpause" : "/dags/pause");
  const toggle = (): void =>
    pause.mutate({ body: { select: { dag_ids: [dag_id] } } }, { onError: toastError });
  if (!useCan("operator")) return null;
  return (
    <>
      <Button icon={paused ? Power : Pause} busy={pause.isPending} onClick={toggle}>
        {paused ? "Resume" : "Pause"}
      </Button>
      <Button icon={CalendarRange} onClick={() => open("backfill")}>
        Backfill
      </Button>
      <Button variant="primary" icon={Play} onClick={() => open("trigger")}>
        Trigger
      </Button>
      {dialog === "trigger" && <TriggerDialog dag={dag} onClose={() => open("")} />}
      {dialog === "backfill" && <BackfillDialog ids={[dag_id]} onClose={() => open("")} />}
    </>
  );
}
