import { Unplug } from "lucide-react";
import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { useLiveUpdates } from "../api/live";
import { useCan } from "../api/session";
import type { Me } from "../api/types";
import { Loading, Notice } from "../components/status";
import { sentence } from "../lib/format";
import { Brand } from "./brand";
import { CrashBoundary } from "./crash-boundary";
import { Search } from "./search";
import { UserMenu } from "./user-menu";
import "./shell.css";

const SECTIONS = [
  { label: "Overview", href: "/", holds: /^\/($|fleets|config)/ },
  { label: "DAGs", href: "/dags", holds: /^\/dags/ },
  { label: "Runs", href: "/runs", holds: /^\/runs/ },
  { label: "Capacity", href: "/pools", holds: /^\/(pools|rate-limits|workers)/ },
  { label: "Audit", href: "/audit", holds: /^\/audit/, isForAdmins: true },
];
const CONNECTION_LABELS = { connecting: "Connecting", live: "Live", lost: "Offline" };

export function Shell({ me, children }: { me: Me; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const { state, trouble } = useLiveUpdates();
  const isAdmin = useCan("admin");
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  // As after a page load, the keyboard and screen readers start from the top of the new view.
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);
  return (
    <div className="shell">
      <header className="top-bar">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link href="/" aria-label="dagfleet">
          <Brand />
        </Link>
        <nav aria-label="Main">
          {SECTIONS.filter(({ isForAdmins }) => isAdmin || !isForAdmins).map(({ label, href, holds }) => (
            <Link key={href} href={href} aria-current={holds.test(path) ? "page" : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        <Search />
        <span className="connection wide-only" data-connection={state}>
          {CONNECTION_LABELS[state]}
        </span>
        <UserMenu me={me} />
      </header>
      <main ref={main} tabIndex={-1}>
        {state === "lost" && (
          <Notice tone="warn" icon={Unplug}>
            <b>Disconnected.</b> What you see may be out of date. It catches up when the server is back.
          </Notice>
        )}
        {trouble && (
          <Notice tone="bad">
            <b>No new work can start.</b> {sentence(trouble)}
          </Notice>
        )}
        <CrashBoundary key={path}>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </CrashBoundary>
      </main>
    </div>
  );
}
