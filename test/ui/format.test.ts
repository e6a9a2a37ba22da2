import { expect, test } from "vitest";
import { formatCount, formatShortCount } from "../../ui/src/lib/format";

test.each([0, 999, 1000, 1234, 9949, 9960, 34_500, 999_499, 999_500, 1_260_000, 12_345_678])(
  "%d is written as Intl would write it",
  (count) => {
    expect(formatCount(count)).toBe(count.toLocaleString("en-US"));
    expect(formatShortCount(count)).toBe(count.toLocaleString("en-US", { notation: "compact" }));
  },
);
