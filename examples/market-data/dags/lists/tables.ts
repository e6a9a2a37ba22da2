import { load } from "../packages.ts";

/**
 * The named columns of each row under the header, which is the first row that has them all. The publishers put
 * notes above it and add columns, and a blocked request can get a web page with status 200.
 */
export function columnsOf<Name extends string>(
  rows: readonly string[][],
  names: readonly Name[],
): Record<Name, string>[] | undefined {
  const plain = (cell: string) => cell.trim().toLowerCase();
  const positionsIn = (row: string[]) => names.map((name) => row.map(plain).indexOf(plain(name)));
  const header = rows.find((row) => !positionsIn(row).includes(-1));
  if (!header) return undefined;
  const positions = positionsIn(header);
  return rows.slice(rows.indexOf(header) + 1).map((row) => {
    const cells = positions.map((position, n) => [names[n], row[position]?.trim() ?? ""]);
    return Object.fromEntries(cells);
  });
}

export function csvRows(text: string): string[][] {
  return load("papaparse").parse<string[]>(text.replaceAll("\r\n", "\n"), { delimiter: "," }).data;
}

/** Nasdaq's files quote nothing. */
export function barRows(text: string): string[][] {
  return text.split("\n").map((line) => line.split("|"));
}

export function htmlRows(html: string, tableId: string): string[][] {
  const rows = load("node-html-parser").parse(html).querySelectorAll(`table#${tableId} tr`);
  return rows.map((row) => row.querySelectorAll("th, td").map((cell) => cell.text));
}
