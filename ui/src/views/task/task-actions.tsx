import { PenLine, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApiChange } from "../../api/queries";
import type { TaskDetail } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { StateBadge } from "../../components/state";
import { Notice } from "../../components/status";
import { toast } from "../../components/toast";
import { sentence } from "../../lib/format";
import { setUrlParams } from "../../lib/url-state";
import { REPORT_RETRY } from "../run/run-actions";

const MARKS = ["success", "failed", "skipped"] as const;

interface DialogProps {
  task: TaskDetail;
  onClose(): void;
}

const selectionOf = ({ task_id, map_index }: TaskDetail): { tasks: string[]; map_indexes: number[] } => ({
  tasks: [task_id],
  map_indexes: [map_index],
});

export function TaskActions({ task }: { task: TaskDetail }): ReactNode {
  const [asking, setAsking] = useState<"clear" | "mark">();
  const clear = useApiChange("/runs/{run_id}/clear");
  const retry = (): void => {
    setUrlParams({ try: undefined, offset: undefined });
    clear.mutate(
      { params: { run_id: task.run_id }, body: { ...selectionOf(task), downstream: true } },
      REPORT_RETRY,
    );
  };
  const close = (): void => setAsking(undefined);
  if (task.state === "removed") return null;
  return (
    <>
      <Button needs="operator" icon={PenLine} onClick={() => setAsking("mark")}>
        Mark as…
      </Button>
      {task.state === "failed" ? (
        <Button
          needs="operator"
          variant="primary"
          icon={RotateCcw}
          busy={clear.isPending}
          title="Run it again, and all that depends on it"
          onClick={retry}
        >
          Retry
        </Button>
      ) : (
        task.state !== "pending" && (
          <Button needs="operator" icon={RotateCcw} onClick={() => setAsking("clear")}>
            Run again…
          </Button>
        )
      )}
      {asking === "clear" && <ClearDialog task={task} onClose={close} />}
      {asking === "mark" && <MarkDialog task={task} onClose={close} />}
    </>
  );
}

function ClearDialog({ task, onClose }: DialogProps): ReactNode {
  const [downstream, setDownstream] = useState(true);
  const clear = useApiChange("/runs/{run_id}/clear");
  const submit = (): void =>
    clear.mutate(
      { params: { run_id: task.run_id }, body: { ...selectionOf(task), downstream } },
      {
        onSuccess(cleared) {
          REPORT_RETRY.onSuccess(cleared);
          onClose();
        },
      },
    );
  return (
    <Dialog
      title={`Run ${task.task_id} again?`}
      description={
        task.state === "running"
          ? "The try that is running is killed."
          : "Its output is dropped. Earlier tries and their logs are kept."
      }
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" busy={clear.isPending}>
          Run again
        </Button>
      }
    >
      <label className="row">
        <input
          type="checkbox"
          checked={downstream}
          onChange={(event) => setDownstream(event.target.checked)}
        />
        And all that depends on it
      </label>
      {clear.error && <Notice tone="bad">{sentence(clear.error.message)}</Notice>}
    </Dialog>
  );
}

function MarkDialog({ task, onClose }: DialogProps): ReactNode {
  const [state, setState] = useState<(typeof MARKS)[number]>(task.state === "success" ? "failed" : "success");
  const mark = useApiChange("/runs/{run_id}/mark");
  const submit = (): void =>
    mark.mutate(
      { params: { run_id: task.run_id }, body: { ...selectionOf(task), as: state } },
      {
        onSuccess({ tasks }) {
          if (tasks === 0) return;
          toast(`Marked as ${state}`);
          onClose();
        },
      },
    );
  return (
    <Dialog
      title={`Mark ${task.task_id}`}
      description="It takes this state without running. The tasks that it had blocked or skipped are judged again."
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" busy={mark.isPending}>
          Mark
        </Button>
      }
    >
      <div className="row mark-choices" role="radiogroup" aria-label="State">
        {MARKS.map((each) => (
          <label key={each} className="row">
            <input type="radio" name="state" checked={each === state} onChange={() => setState(each)} />
            <StateBadge state={each} />
          </label>
        ))}
      </div>
      {mark.data?.tasks === 0 && (
        <Notice tone="warn">
          Nothing changed. A task in a lane can be marked once the lane has reached it.
        </Notice>
      )}
      {mark.error && <Notice tone="bad">{sentence(mark.error.message)}</Notice>}
    </Dialog>
  );
}
