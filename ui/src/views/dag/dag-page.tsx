import type { ReactNode } from "react";
import { Page } from "../../components/page";

export default function DagPage({ dagId }: { dagId: string }): ReactNode {
  return <Page title={dagId}>{null}</Page>;
}
