import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { useUrlState } from "../lib/url-state";
import { Button } from "./button";

/** The page's `cursor` is in the address, so Back turns back. */
export function PageLinks({ next }: { next: string | null }): ReactNode {
  const [cursor, setCursor] = useUrlState("cursor", "", { push: true });
  if (!cursor && next === null) return null;
  const turnTo = (page: string): void => {
    setCursor(page);
    scrollTo(0, 0);
  };
  return (
    <div className="row">
      {cursor && <Button onClick={() => turnTo("")}>First page</Button>}
      {next !== null && (
        <Button className="push" onClick={() => turnTo(next)}>
          Next page <ArrowRight aria-hidden />
        </Button>
      )}
    </div>
  );
}
