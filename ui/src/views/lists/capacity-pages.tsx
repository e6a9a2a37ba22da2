import { Gauge, Server, Waves } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useApi } from "../../api/queries";
import type { Pool, RateLimit, Worker } from "../../api/types";
import { Page } from "../../components/page";
import { StateBadge } from "../../components/state";
import { Empty, Loaded } from "../../components/status";
import { type Column, Table } from "../../components/table";
import { Ago } from "../../components/time";
import { formatCount, formatDuration } from "../../lib/format";

/** A window passes and a worker leaves without any event. */
const LIVE = { poll: 2000 };
const VIEWS = { "/pools": "Pools", "/rate-limits": "Rate limits", "/workers": "Workers" };

function CapacityPage({ about, children }: { about: string; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  return (
    <Page title="Capacity" facts={<span>{about}</span>}>
      <nav className="tab-list" aria-label="Capacity">
        {Object.entries(VIEWS).map(([href, label]) => (
          <Link key={href} className="tab" href={href} aria-current={href === path ? "page" : undefined}>
            {label}
          </Link>
        ))}
      </nav>
      {children}
    </Page>
  );
}

function Usage({ used, of }: { used: number | null; of: number }): ReactNode {
  if (used === null) return <span className="muted">{formatCount(of)} in all. No server leads</span>;
  return (
    <span className="usage">
      <span>
        {formatCount(used)} <span className="muted">of {formatCount(of)}</span>
      </span>
      <span className="usage-bar">
        <span style={{ width: `${of > 0 ? Math.min(100, (100 * used) / of) : 0}%` }} />
      </span>
    </span>
  );
}

const WAITING: Column<{ waiting: number | null }> = {
  header: "Waiting",
  className: "number",
  width: "15%",
  cell: ({ waiting }) =>
    waiting ? (
      <StateBadge state="queued">{formatCount(waiting)}</StateBadge>
    ) : (
      <span className="muted">{waiting ?? "–"}</span>
    ),
};

const POOL_COLUMNS: Column<Pool>[] = [
  { header: "Pool", className: "strong", cell: ({ name }) => name },
  { header: "Slots in use", width: "50%", cell: ({ used, slots }) => <Usage used={used} of={slots} /> },
  WAITING,
];

const RATE_COLUMNS: Column<RateLimit>[] = [
  {
    header: "Rate limit",
    cell: ({ name, count, period_s, paused_until }) => (
      <span className="row list-name">
        <span className="strong">{name}</span>
        <span className="muted">
          {formatCount(count)} in {period_s < 10 ? `${period_s}s` : formatDuration(period_s * 1000)}
        </span>
        {paused_until && (
          <StateBadge state="paused">
            Told to slow down. Resumes <Ago at={paused_until} />
          </StateBadge>
        )}
      </span>
    ),
  },
  {
    header: "Starts in this window",
    width: "50%",
    cell: ({ used, count }) => <Usage used={used} of={count} />,
  },
  WAITING,
];

const WORKER_COLUMNS: Column<Worker>[] = [
  {
    header: "Worker",
    cell: ({ id, kind, host, draining }) => (
      <span className="row list-name">
        <span className="strong">{host}</span>
        <span className="muted">{kind === "local" ? "The server's own" : id}</span>
        {draining && <StateBadge state="paused">Draining</StateBadge>}
      </span>
    ),
  },
  {
    header: "Tasks running",
    width: "40%",
    cell: ({ running, slots }) => <Usage used={running} of={slots} />,
  },
  { header: "Queues", className: "muted", width: "20%", cell: ({ queues }) => queues?.join(", ") ?? "All" },
];

export function PoolsPage(): ReactNode {
  const none = (
    <Empty icon={Waves} title="No pools">
      Declare one in dagfleet.config.yml, as in <code>pools: {"{ warehouse: 4 }"}</code>, and give it as a
      task's <code>pool</code>.
    </Empty>
  );
  return (
    <CapacityPage about="A pool caps how many of its tasks run at once, across all DAGs.">
      <Loaded query={useApi("/pools", {}, LIVE)}>
        {({ items }) =>
          items.length === 0 ? (
            none
          ) : (
            <Table label="Pools" columns={POOL_COLUMNS} items={items} keyOf={({ name }) => name} />
          )
        }
      </Loaded>
    </CapacityPage>
  );
}

export function RateLimitsPage(): ReactNode {
  const none = (
    <Empty icon={Gauge} title="No shared rate limits">
      Declare one in dagfleet.config.yml, as in <code>rate_limits: {"{ quotes: 5/s }"}</code>, and give it as
      a task's <code>rate_limit</code>.
    </Empty>
  );
  return (
    <CapacityPage about="A rate limit caps how often its tasks start, across all DAGs.">
      <Loaded query={useApi("/rate-limits", {}, LIVE)}>
        {({ items }) =>
          items.length === 0 ? (
            none
          ) : (
            <Table label="Rate limits" columns={RATE_COLUMNS} items={items} keyOf={({ name }) => name} />
          )
        }
      </Loaded>
    </CapacityPage>
  );
}

export function WorkersPage(): ReactNode {
  const none = (
    <Empty icon={Server} title="No workers">
      Tasks wait until one connects. Start one with <code>dagfleet worker</code>.
    </Empty>
  );
  const system = useApi("/system", {}, LIVE).data;
  const leader = system?.leader
    ? `The server on ${system.leader.host} schedules them.`
    : "No server leads just now.";
  return (
    <CapacityPage about={`Where tasks run. ${system ? leader : ""}`}>
      <Loaded query={useApi("/workers", {}, LIVE)}>
        {({ items }) =>
          items.length === 0 ? (
            none
          ) : (
            <Table label="Workers" columns={WORKER_COLUMNS} items={items} keyOf={({ id }) => id} />
          )
        }
      </Loaded>
    </CapacityPage>
  );
}
