import { CircleCheck, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, useApiChange } from "../../api/queries";
import type { Config, RowFunction } from "../../api/types";
import { Button } from "../../components/button";
import { Page, Section } from "../../components/page";
import { StateBadge } from "../../components/state";
import { Empty, Loaded, Notice } from "../../components/status";
import { type Column, Table } from "../../components/table";
import { Ago } from "../../components/time";
import { toast, toastError } from "../../components/toast";
import { plural } from "../../lib/format";
import { DiagnosticItem, keyOfDiagnostic } from "./diagnostic";
import { HeldItem } from "./held-change";

const STATES = { waiting: "pending", ok: "success", failed: "failed" } as const;

const FUNCTION_COLUMNS: Column<RowFunction>[] = [
  { header: "Function", className: "mono", cell: ({ call }) => call },
  { header: "Last call", cell: ({ state }) => <StateBadge state={STATES[state]} /> },
  { header: "Rows from", cell: ({ fetched_at }) => <Ago at={fetched_at} /> },
  { header: "Next call", className: "wide-only", cell: ({ next_at }) => <Ago at={next_at} /> },
  { header: "Error", className: "wide-only", cell: ({ error }) => error },
];

export function ConfigPage(): ReactNode {
  const config = useApi("/config", {}, { every: 2000 });
  const reload = useApiChange("/config/reload");
  const lookNow = (): void =>
    reload.mutate({}, { onSuccess: () => toast("The files were read again"), onError: toastError });
  return (
    <Page
      title="Config"
      crumbs={[{ label: "Overview", href: "/" }]}
      facts={
        config.data && (
          <span>
            {plural(config.data.errors, "error")} · {plural(config.data.warnings, "warning")}
          </span>
        )
      }
      actions={
        <Button icon={RefreshCw} needs="operator" busy={reload.isPending} onClick={lookNow}>
          Read the files now
        </Button>
      }
    >
      <Loaded query={config}>{(loaded) => <Findings {...loaded} />}</Loaded>
    </Page>
  );
}

function Findings({ held, diagnostics, sources, settling }: Config): ReactNode {
  const fleets = useApi("/fleets", {}, { enabled: held.length > 0, every: 10_000 }).data?.items;
  return (
    <>
      {settling.length > 0 && (
        <Notice>Waiting a few seconds, in case there is more to be written: {settling.join(", ")}</Notice>
      )}
      {held.length + diagnostics.length === 0 ? (
        <div className="card">
          <Empty icon={CircleCheck} title="Every file compiles">
            A file that breaks shows here with its line, while its DAGs run on as they were.
          </Empty>
        </div>
      ) : (
        <ul className="card plain-list issues">
          {held.map((change) => (
            <HeldItem
              key={change.id}
              change={change}
              name={fleets?.find(({ id }) => id === change.fleet_id)?.name}
            />
          ))}
          {diagnostics.map((diagnostic) => (
            <DiagnosticItem key={keyOfDiagnostic(diagnostic)} diagnostic={diagnostic} />
          ))}
        </ul>
      )}
      {sources.length > 0 && (
        <Section title="Functions that give rows">
          <Table
            label="Functions that give rows"
            columns={FUNCTION_COLUMNS}
            items={sources}
            keyOf={({ file, line, column }) => `${file}:${line}:${column}`}
          />
        </Section>
      )}
    </>
  );
}
