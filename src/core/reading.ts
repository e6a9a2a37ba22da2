/** Why a cell cannot be read, as the end of a sentence that starts with the cell. */
export class Fault {
  constructor(readonly reason: string) {}
}

/** What every cell that proves anything proves; `mixed` when they disagree. */
export function consensus<Proof>(
  cells: Iterable<unknown>,
  proofOf: (text: string) => Proof | undefined,
): Proof | "mixed" | undefined {
  let agreed: Proof | undefined;
  for (const cell of cells) {
    const proof = typeof cell === "string" ? proofOf(cell) : undefined;
    if (proof === undefined) continue;
    if (agreed !== undefined && proof !== agreed) return "mixed";
    agreed = proof;
  }
  return agreed;
}

/** The text without padding, and with the full-width forms of East Asian keyboards as ASCII. */
export function plainText(text: string): string {
  return text.trim().replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0));
}
