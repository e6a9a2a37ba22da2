import { defaultRangeExtractor, type Range, useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { type RefObject, useCallback, useEffect } from "react";

const OVERSCAN = 4;

interface RowsOptions {
  count: number;
  rowHeight: number;
  /** That of a header which stays in place above the rows. */
  headHeight?: number;
  /** This row is drawn even out of sight, or scrolling would lose the reader's place. */
  focused: number;
}

/** The rows of a table that are in sight. While it is too wide to fit, the scroller has `data-wide`. */
export function useVirtualRows<Scroller extends HTMLElement>(
  scroller: RefObject<Scroller | null>,
  { count, rowHeight, headHeight, focused }: RowsOptions,
): Virtualizer<Scroller, Element> {
  // A sticky cell is a layer of its own, which slows each frame, so cells stick only when they need to.
  useEffect(() => {
    const element = scroller.current;
    const head = element?.querySelector("tr");
    if (!element || !head) return;
    const observer = new ResizeObserver(() =>
      element.toggleAttribute("data-wide", element.scrollWidth > element.clientWidth),
    );
    for (const each of [element, head]) observer.observe(each);
    return () => observer.disconnect();
  }, [scroller]);
  return useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: OVERSCAN,
    scrollMargin: headHeight,
    scrollPaddingStart: headHeight,
    rangeExtractor: useCallback(
      (range: Range) => {
        const kept = focused >= 0 && focused < range.count ? [focused] : [];
        return [...new Set([...defaultRangeExtractor(range), ...kept])].sort((a, b) => a - b);
      },
      [focused],
    ),
  });
}
