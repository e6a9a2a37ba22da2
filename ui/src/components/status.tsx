import type { UseQueryResult } from "@tanstack/react-query";
import {
  CircleAlert,
  Inbox,
  Info,
  Lock,
  type LucideIcon,
  SearchX,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, hasCode } from "../api/client";
import { sentence } from "../lib/format";
import { Button } from "./button";
import "./status.css";

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon aria-hidden />
      </span>
      <p className="strong">{title}</p>
      {children && <p className="muted">{children}</p>}
      {action}
    </div>
  );
}

/** It fades in late, so a quick answer shows no flicker. */
export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
      <span />
    </div>
  );
}

const ERROR_LOOKS: Partial<Record<ApiError["code"], [LucideIcon, string]>> = {
  not_found: [SearchX, "Not found"],
  forbidden: [Lock, "Your role cannot see this"],
  unreachable: [Unplug, "No answer"],
};

export function ErrorState({ error, onRetry }: { error: Error; onRetry?(): void }): ReactNode {
  const [icon, title] = (error instanceof ApiError && ERROR_LOOKS[error.code]) || [
    CircleAlert,
    "This could not be shown",
  ];
  const mayPass = onRetry && !hasCode(error, "not_found", "forbidden", "bad_request");
  return (
    <div role="alert">
      <Empty icon={icon} title={title} action={mayPass && <Button onClick={onRetry}>Try again</Button>}>
        {sentence(error.message)}
      </Empty>
    </div>
  );
}

/** Shows a query's data, or why there is none. Data stays on show while the server is away. */
export function Loaded<Data>(props: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error, refetch } = props.query;
  if (error && (data === undefined || hasCode(error, "not_found", "forbidden")))
    return <ErrorState error={error} onRetry={() => void refetch()} />;
  return data === undefined ? <Loading /> : props.children(data);
}

const NOTICE_ICONS = { info: Info, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({
  tone = "info",
  icon: Icon = NOTICE_ICONS[tone],
  action,
  children,
}: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon aria-hidden />
      <div>{children}</div>
      {action}
    </div>
  );
}
