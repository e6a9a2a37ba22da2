import type { Key, ReactNode } from "react";
import "./layout.css";

export interface Column<Item> {
  header: string;
  cell(item: Item): ReactNode;
  /** Such as `number`, `nowrap` or `wide-only`. */
  className?: string;
  width?: number | string;
}

interface TableProps<Item> {
  label: string;
  columns: readonly Column<Item>[];
  items: readonly Item[];
  keyOf(item: Item): Key;
}

/** For up to a few hundred items. */
export function Table<Item>({ label, columns, items, keyOf }: TableProps<Item>): ReactNode {
  return (
    <div className="card table-frame">
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ header, className, width }) => (
              <th key={header} scope="col" className={className} style={{ width }}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)}>
              {columns.map(({ header, className, cell }) => (
                <td key={header} className={className}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
