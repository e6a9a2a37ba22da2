import { type ReactNode, useState } from "react";
import { parseExact } from "../../api/client";
import { useApiChange } from "../../api/queries";
import type { BackfillResult } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Field } from "../../components/field";
import { Notice } from "../../components/status";
import { toast } from "../../components/toast";
import { formatCount, plural, sentence } from "../../lib/format";

export interface BulkProps {
  ids: string[];
  onClose(): void;
}

const REFUSALS_SHOWN = 5;
const DAY_MS = 86_400_000;

export function Refusals({ refused }: Pick<BackfillResult, "refused">): ReactNode {
  if (refused.length === 0) return null;
  return (
    <Notice tone="warn">
      <b>{plural(refused.length, "DAG")} cannot run so.</b>
      {refused.slice(0, REFUSALS_SHOWN).map(({ dag_id, message }) => (
        <p key={dag_id}>{message.includes(dag_id) ? message : `${dag_id}: ${message}`}</p>
      ))}
      {refused.length > REFUSALS_SHOWN && <p>And {formatCount(refused.length - REFUSALS_SHOWN)} more.</p>}
    </Notice>
  );
}

export function Failure({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="bad">{sentence(error.message)}</Notice>;
}

function readConf(text: string): Record<string, unknown> | undefined {
  if (text.trim() === "") return undefined;
  if (!text.trim().startsWith("{")) throw new Error("a conf is a JSON object, in braces");
  return parseExact(text) as Record<string, unknown>;
}

export function TriggerDialog({ ids, onClose }: BulkProps): ReactNode {
  const { mutate, data, error, isPending } = useApiChange("/dags/trigger");
  const [text, setText] = useState("");
  const [fault, setFault] = useState<string>();
  const submit = (): void => {
    try {
      mutate(
        { body: { select: { dag_ids: ids }, conf: readConf(text) } },
        {
          onSuccess({ runs, refused }) {
            if (runs.length > 0) toast(`Started ${plural(runs.length, "run")}`);
            if (refused.length === 0) onClose();
          },
        },
      );
    } catch (thrown) {
      setFault(sentence((thrown as Error).message));
    }
  };
  // Once some have started, a second go would start those again.
  const isSpent = data !== undefined && data.runs.length > 0;
  return (
    <Dialog
      title={`Trigger ${plural(ids.length, "DAG")}`}
      description="Each gets one run now, paused or not."
      onClose={onClose}
      onSubmit={isSpent ? onClose : submit}
      closeLabel={isSpent ? "Close" : undefined}
      actions={
        !isSpent && (
          <Button type="submit" variant="primary" busy={isPending}>
            Start {plural(ids.length, "run")}
          </Button>
        )
      }
    >
      <Field
        label="Conf"
        note="optional"
        hint="JSON that overrides params, the same for each run."
        error={fault}
      >
        {(control) => (
          <textarea
            {...control}
            className="input mono"
            rows={3}
            spellCheck={false}
            placeholder='{"days": 7}'
            value={text}
            onChange={(event) => {
              setText(event.target.value);
              setFault(undefined);
            }}
          />
        )}
      </Field>
      {data && <Refusals refused={data.refused} />}
      <Failure error={error} />
    </Dialog>
  );
}

export function RetryDialog({ ids, onClose }: BulkProps): ReactNode {
  const { mutate, error, isPending } = useApiChange("/dags/retry");
  const [days, setDays] = useState(0);
  const submit = (): void =>
    mutate(
      {
        body: {
          select: { dag_ids: ids },
          since: days > 0 ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined,
        },
      },
      {
        onSuccess({ runs }) {
          toast(
            runs.length > 0 ? `Retrying ${plural(runs.length, "run")}` : "There was no failed run to retry",
          );
          onClose();
        },
      },
    );
  return (
    <Dialog
      title={`Retry ${plural(ids.length, "DAG")}`}
      description="What failed runs again, with what depends on it. What succeeded is left alone."
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" busy={isPending}>
          Retry what failed
        </Button>
      }
    >
      <Field label="Which runs">
        {(control) => (
          <select {...control} value={days} onChange={(event) => setDays(Number(event.target.value))}>
            <option value={0}>The latest of each, if it failed</option>
            <option value={1}>All that failed in the last day</option>
            <option value={7}>All that failed in the last week</option>
          </select>
        )}
      </Field>
      <Failure error={error} />
    </Dialog>
  );
}

export function CancelDialog({ ids, onClose }: BulkProps): ReactNode {
  const { mutate, error, isPending } = useApiChange("/dags/cancel");
  const submit = (): void =>
    mutate(
      { body: { select: { dag_ids: ids } } },
      {
        onSuccess({ runs }) {
          toast(runs.length > 0 ? `Cancelled ${plural(runs.length, "run")}` : "No run was under way");
          onClose();
        },
      },
    );
  return (
    <Dialog
      title={`Cancel the runs of ${plural(ids.length, "DAG")}`}
      description="Every queued or running run fails, and its tasks are killed."
      onClose={onClose}
      onSubmit={submit}
      closeLabel="Let them run"
      actions={
        <Button type="submit" variant="danger" busy={isPending}>
          Cancel the runs
        </Button>
      }
    >
      {error && <Failure error={error} />}
    </Dialog>
  );
}
