import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { printExact } from "../../api/client";
import { useApi } from "../../api/queries";
import type { AuditEntry } from "../../api/types";
import { NoMatch, ParamChip } from "../../components/filters";
import { Page } from "../../components/page";
import { Pager } from "../../components/pager";
import { Empty, Loaded } from "../../components/status";
import { type Column, Table } from "../../components/table";
import { Time } from "../../components/time";
import { useUrlParams } from "../../lib/url-state";

const SUMMARY_LENGTH = 56;

function FilterLink({ name, value }: { name: string; value: string }): ReactNode {
  const params = new URLSearchParams(useUrlParams());
  params.set(name, value);
  params.delete("cursor");
  return (
    <Link href={`/audit?${params}`} title={`Show only this ${name}`}>
      {value}
    </Link>
  );
}

function Details({ details }: Pick<AuditEntry, "details">): ReactNode {
  const summary = Object.entries(details)
    .map(([name, value]) => `${name}: ${printExact(value)}`)
    .join(", ");
  if (summary.length <= SUMMARY_LENGTH) return summary;
  return (
    <details>
      <summary>{summary.slice(0, SUMMARY_LENGTH)}…</summary>
      <pre>{printExact(details, 2)}</pre>
    </details>
  );
}

const COLUMNS: Column<AuditEntry>[] = [
  { header: "When (UTC)", className: "muted", width: 170, cell: ({ at }) => <Time at={at} /> },
  { header: "Who", className: "strong", cell: ({ actor }) => <FilterLink name="actor" value={actor} /> },
  { header: "Action", cell: ({ action }) => <FilterLink name="action" value={action} /> },
  { header: "Target", cell: ({ target }) => <FilterLink name="target" value={target} /> },
  {
    header: "Details",
    className: "audit-details",
    width: "42%",
    cell: ({ details }) => (
      <div className="mono muted">
        <Details details={details} />
      </div>
    ),
  },
];

export function AuditPage(): ReactNode {
  const params = useUrlParams();
  const [actor, action, target, cursor] = ["actor", "action", "target", "cursor"].map(
    (name) => params.get(name) ?? undefined,
  );
  const audit = useApi(
    "/audit",
    { query: { actor, action, target, cursor } },
    { keepPrevious: true, exact: true, poll: 5000, every: 2000 },
  );
  return (
    <Page
      title="Audit log"
      facts={<span>Who changed what, newest first. Click a value to see only its entries.</span>}
      actions={
        <>
          <ParamChip name="actor" label="Who" />
          <ParamChip name="action" label="Action" />
          <ParamChip name="target" label="Target" />
        </>
      }
    >
      <Loaded query={audit}>
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <div className="card">
              {params.size > 0 ? (
                <NoMatch what="entries" />
              ) : (
                <Empty icon={ScrollText} title="Nothing has been changed yet" />
              )}
            </div>
          ) : (
            <div className="stack audit-log">
              <Table label="Audit log" columns={COLUMNS} items={items} keyOf={({ id }) => id} />
              <Pager next={next_cursor} firstLabel="Newest" nextLabel="Older" />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
