import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Page } from "../components/page";
import { Empty } from "../components/status";

export function NotFound(): ReactNode {
  const home = (
    <Link href="/" className="button">
      Go to the overview
    </Link>
  );
  return (
    <Page title="Not found">
      <div className="card">
        <Empty icon={SearchX} title="There is no page at this address" action={home} />
      </div>
    </Page>
  );
}
