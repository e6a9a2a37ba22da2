import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { call } from "../../api/client";
import { useApiChange } from "../../api/queries";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Field } from "../../components/field";
import { Notice } from "../../components/status";
import { toast } from "../../components/toast";
import { formatTime, plural } from "../../lib/format";
import { useDebounced } from "../../lib/hooks";
import { type BulkProps, Failure, Refusals } from "./bulk-dialogs";

const RERUNS = { none: "Leave them alone", failed: "Run again those that failed", all: "Run them all again" };

interface Range {
  from: string;
  to: string;
  rerun: keyof typeof RERUNS;
}

const daysAgo = (days: number): string => formatTime(Date.now() - days * 86_400_000).slice(0, 10);

export function BackfillDialog({ ids, onClose }: BulkProps): ReactNode {
  const [range, setRange] = useState<Range>({ from: daysAgo(7), to: daysAgo(1), rerun: "none" });
  const settled = useDebounced(range, 400);
  const select = { dag_ids: ids };
  const preview = useQuery({
    queryKey: ["/dags/backfill", settled],
    queryFn: ({ signal }) =>
      call("post", "/dags/backfill", { body: { select, ...settled, dry_run: true } }, { signal }),
    enabled: settled.from !== "" && settled.to !== "",
    meta: { every: "never" },
    gcTime: 0,
  });
  const plan = settled === range ? preview.data : undefined;
  const { mutate, error, isPending } = useApiChange("/dags/backfill");
  const submit = (): void =>
    mutate(
      { body: { select, ...range } },
      {
        onSuccess({ runs }) {
          toast(`Created ${plural(runs, "run")}`);
          onClose();
        },
      },
    );
  return (
    <Dialog
      title={`Backfill ${plural(ids.length, "DAG")}`}
      description="Creates the scheduled runs of these logical dates, read in each DAG's own zone."
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" disabled={!plan?.runs} busy={isPending || preview.isFetching}>
          {plan ? `Create ${plural(plan.runs, "run")}` : "Create the runs"}
        </Button>
      }
    >
      <div className="field-pair">
        {(["from", "to"] as const).map((end) => (
          <Field key={end} label={end === "from" ? "From" : "To, included"}>
            {(control) => (
              <input
                {...control}
                type="date"
                value={range[end]}
                onChange={(event) => setRange({ ...range, [end]: event.target.value })}
              />
            )}
          </Field>
        ))}
      </div>
      <Field label="Dates that have run">
        {(control) => (
          <select
            {...control}
            value={range.rerun}
            onChange={(event) => setRange({ ...range, rerun: event.target.value as Range["rerun"] })}
          >
            {Object.entries(RERUNS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Field>
      {plan && (
        <Notice>
          This creates <b>{plural(plan.runs, "run")}</b>
          {plan.already_run > 0 && `, and leaves alone ${plural(plan.already_run, "date")} already run`}.
        </Notice>
      )}
      {plan && <Refusals refused={plan.refused} />}
      <Failure error={error ?? preview.error} />
    </Dialog>
  );
}
