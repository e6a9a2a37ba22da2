import type { ReactNode } from "react";
import { Page } from "../../components/page";

export default function RunPage({ runId }: { runId: string }): ReactNode {
  return <Page title={runId}>{null}</Page>;
}
