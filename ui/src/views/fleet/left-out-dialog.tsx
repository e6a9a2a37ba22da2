import { CircleCheck, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import type { TableRow } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Pager, useCursor } from "../../components/pager";
import { Empty, Loaded } from "../../components/status";
import { type Column, Table } from "../../components/table";
import { sentence } from "../../lib/format";
import { setUrlParams } from "../../lib/url-state";

const CLOSED = { rows: undefined, cursor: undefined };

const COLUMNS: Column<TableRow>[] = [
  { header: "Line", className: "number muted", width: 48, cell: ({ line }) => line },
  { header: "Row", className: "strong", cell: ({ key }) => key },
  {
    header: "Why",
    className: "muted left-out-why",
    cell: ({ error }) =>
      error ? (
        sentence(error)
      ) : (
        <>
          The fleet's <code>where</code> leaves it out.
        </>
      ),
  },
  {
    header: "Edit",
    className: "number",
    width: 48,
    cell: ({ key }) =>
      key && (
        <Button
          needs="row_editor"
          variant="quiet"
          size="small"
          icon={Pencil}
          aria-label={`Edit ${key}`}
          onClick={() => setUrlParams({ ...CLOSED, edit: key })}
        />
      ),
  },
];

/** The heat map has a line for each DAG, so this is the way to a row that is broken or switched off. */
export function LeftOutDialog({ fleetId }: { fleetId: string }): ReactNode {
  const table = useApi(
    "/fleets/{fleet_id}/table",
    { params: { fleet_id: fleetId }, query: { has_dag: false, cursor: useCursor() } },
    { every: 10_000, keepPrevious: true },
  );
  return (
    <Dialog title="Rows with no DAG" wide closeLabel="Close" onClose={() => setUrlParams(CLOSED)}>
      <Loaded query={table}>
        {({ rows, next_cursor }) =>
          rows.length === 0 ? (
            <Empty icon={CircleCheck} title="Every row has its DAG" />
          ) : (
            <>
              <Table
                label="Rows with no DAG"
                columns={COLUMNS}
                items={rows}
                keyOf={({ line, key }) => `${line} ${key}`}
              />
              <Pager next={next_cursor} firstLabel="First page" nextLabel="More" />
            </>
          )
        }
      </Loaded>
    </Dialog>
  );
}
