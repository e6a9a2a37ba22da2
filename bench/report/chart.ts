import { type Result, rounded } from "./results.js";

const [WIDTH, LEFT, RIGHT, TOP, LINE] = [760, 170, 70, 44, 20];
const COLOURS: Readonly<Record<string, string>> = { airflow: "#2f6fde", prefect: "#d97a1a" };

type Line = { readonly text: string; readonly bar?: { readonly lead: number; readonly side: string } };

/** dagfleet's lead over each peer, on a logarithmic scale. A bar to the left of 1× is a win for the peer. */
export function chartOf(results: readonly Result[]): string {
  const lines = results.flatMap(({ title, rows }): Line[] => {
    const bars = rows.flatMap((row) =>
      "lead" in row && row.lead ? [{ text: row.label, bar: { lead: row.lead, side: row.side } }] : [],
    );
    return bars.length > 0 ? [{ text: title }, ...bars] : [];
  });
  const powers = lines.flatMap(({ bar }) => (bar ? [Math.log10(bar.lead)] : []));
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const x = (lead: number): number =>
    Math.round(LEFT + ((Math.log10(lead) - low) / (high - low)) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + lines.length * LINE + 8;

  const grid = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)).flatMap((lead) => [
    `<path d="M${x(lead)} ${TOP}V${bottom}" stroke="#e3e6ea"/>`,
    text(x(lead), bottom + 16, `${rounded(lead)}×`, 'text-anchor="middle"'),
  ]);
  const body = lines.flatMap(({ text: label, bar }, i) => {
    const y = TOP + (i + 1) * LINE - 4;
    if (!bar) return [text(12, y, label, 'font-weight="600"')];
    const [from, to] = [Math.min(x(1), x(bar.lead)), Math.max(x(1), x(bar.lead))];
    return [
      text(24, y, label),
      `<rect x="${from}" y="${y - 11}" width="${to - from}" height="13" fill="${COLOURS[bar.side] ?? "#6b7480"}"/>`,
      text(to + 6, y, `${rounded(bar.lead)}×`),
    ];
  });
  const title = "How many times faster dagfleet is";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 28}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(12, 26, `${title} (logarithmic scale)`, 'font-size="15" font-weight="600"'),
    ...grid,
    ...body,
    "</svg>\n",
  ].join("\n");
}

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}" ${attributes}>${escaped}</text>`;
}
