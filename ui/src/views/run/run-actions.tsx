import { RotateCcw, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApiChange } from "../../api/queries";
import type { Cleared, RunDetail } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { toast, toastError } from "../../components/toast";
import { plural } from "../../lib/format";

export const REPORT_RETRY = {
  onSuccess({ tasks, reopened }: Cleared): void {
    if (tasks > 0) toast(`${plural(tasks, "task")} will run again`);
    else toast(reopened ? "The run carries on" : "There was nothing to run again");
  },
  onError: toastError,
};

export function RunActions({ run }: { run: RunDetail }): ReactNode {
  const params = { run_id: run.run_id };
  const retry = useApiChange("/runs/{run_id}/retry");
  const cancel = useApiChange("/runs/{run_id}/cancel");
  const [isAsking, setAsking] = useState(false);
  const cancelRun = (): void =>
    cancel.mutate(
      { params },
      {
        onSuccess: ({ cancelled }) => toast(cancelled ? "The run is cancelled" : "The run had already ended"),
        onError: toastError,
        onSettled: () => setAsking(false),
      },
    );
  return (
    <>
      {run.ended_at === null && (
        <Button needs="operator" icon={Square} onClick={() => setAsking(true)}>
          Cancel run
        </Button>
      )}
      {(run.state === "failed" || Boolean(run.counts.failed)) && (
        <Button
          needs="operator"
          variant="primary"
          icon={RotateCcw}
          busy={retry.isPending}
          onClick={() => retry.mutate({ params }, REPORT_RETRY)}
        >
          Retry failed
        </Button>
      )}
      {isAsking && (
        <Dialog
          title="Cancel this run?"
          description="Its running tasks are killed and the run fails. What has succeeded is kept, and Retry failed carries on from there."
          closeLabel="Let it run"
          onClose={() => setAsking(false)}
          onSubmit={cancelRun}
          actions={
            <Button type="submit" variant="danger" busy={cancel.isPending}>
              Cancel run
            </Button>
          }
        />
      )}
    </>
  );
}
