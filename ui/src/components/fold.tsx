import { ChevronRight } from "lucide-react";
import { type ComponentProps, type ReactNode, useMemo } from "react";
import { useUrlState } from "../lib/url-state";
import "./virtual-grid.css";

export function FoldButton({
  open,
  children,
  ...rest
}: ComponentProps<"button"> & { open: boolean }): ReactNode {
  return (
    <button type="button" className="fold" aria-expanded={open} {...rest}>
      <ChevronRight aria-hidden />
      <span className="truncate">{children}</span>
    </button>
  );
}

export interface Folds {
  isOpen(id: string): boolean;
  toggle(id: string): void;
}

/** Which groups are open. The address lists those that differ from the usual. */
export function useFolds(usuallyOpen: boolean): Folds {
  const [listed, setListed] = useUrlState(usuallyOpen ? "fold" : "open");
  return useMemo(() => {
    const ids = new Set(listed.split(",").filter(Boolean));
    return {
      isOpen: (id) => ids.has(id) !== usuallyOpen,
      toggle: (id) =>
        setListed((ids.has(id) ? [...ids].filter((each) => each !== id) : [...ids, id]).join(",")),
    };
  }, [listed, setListed, usuallyOpen]);
}
