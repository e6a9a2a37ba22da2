import type { ReactNode } from "react";
import { Page } from "../../components/page";

export default function TaskPage({ taskId }: { runId: string; taskId: string; mapIndex: number }): ReactNode {
  return <Page title={taskId}>{null}</Page>;
}
