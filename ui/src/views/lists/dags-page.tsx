import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { SearchInput } from "../../components/field";
import { FilterSelect } from "../../components/filter-select";
import { NoMatch, ParamChip } from "../../components/filters";
import { Page } from "../../components/page";
import { Pager } from "../../components/pager";
import { Empty, Loaded } from "../../components/status";
import { plural } from "../../lib/format";
import { useDebounced } from "../../lib/hooks";
import { STATE_LABELS } from "../../lib/states";
import { chosen, setFilters, useUrlParams } from "../../lib/url-state";
import { DagTable } from "./dag-table";

const STATES = ["failed", "running", "queued", "success", "none"] as const;
const STATUSES = ["active", "paused", "retired"];

export function DagsPage(): ReactNode {
  const params = useUrlParams();
  const text = params.get("q") ?? "";
  const status = params.get("status");
  const query = {
    q: useDebounced(text) || undefined,
    tag: params.getAll("tag"),
    last_state: chosen(params, "state", STATES),
    in_fleet: params.has("in_fleet") ? params.get("in_fleet") === "true" : undefined,
    paused: status === "paused" || status === "active" ? status === "paused" : undefined,
    retired: status === "retired",
    cursor: params.get("cursor") ?? undefined,
    limit: 50,
  };
  const dags = useApi("/dags", { query }, { keepPrevious: true, every: 2000 });
  return (
    <Page title="DAGs" facts={dags.data && <span role="status">{plural(dags.data.total, "DAG")}</span>}>
      <div className="row">
        <SearchInput
          label="Filter by id, tag or row value"
          value={text}
          onChange={(q) => setFilters({ q })}
        />
        <FilterSelect
          name="state"
          label="Latest run"
          choices={STATES.map((state) => [state, STATE_LABELS[state].toLowerCase()])}
        />
        <FilterSelect name="status" label="Status" choices={STATUSES.map((each) => [each, each])} />
        <FilterSelect
          name="in_fleet"
          label="In a fleet"
          choices={[
            ["true", "yes"],
            ["false", "no"],
          ]}
        />
        <ParamChip name="tag" label="Tag" />
      </div>
      <Loaded query={dags}>
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <div className="card">
              {params.size > 0 ? <NoMatch what="DAGs" /> : <Empty title="No DAGs yet" />}
            </div>
          ) : (
            <>
              <DagTable dags={items} />
              <Pager next={next_cursor} firstLabel="First page" nextLabel="Next page" />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
