import type { ReactNode } from "react";
import type { GraphTask } from "../../api/types";
import { Properties } from "../../components/properties";
import { formatDuration } from "../../lib/format";

export function TaskSettings({ task }: { task: GraphTask }): ReactNode {
  const { retries, retry_delay_s: delay, timeout_s: timeout } = task;
  return (
    <Properties
      items={[
        ["Operator", task.operator],
        ["Function", task.callable && <code key="function">{task.callable}</code>],
        ["After", task.upstream.join(", ") || null],
        ["Trigger rule", task.trigger_rule],
        ["Lanes of", task.lane_group],
        ["Retries", retries > 0 ? `${retries}, after ${formatDuration(delay * 1000)}` : "None"],
        ["Timeout", timeout === null ? null : formatDuration(timeout * 1000)],
        ["Pool", task.pool],
        ["Rate limit", task.rate_limit],
        ["Queue", task.queue],
        ["Owner", task.owner],
      ]}
    />
  );
}
