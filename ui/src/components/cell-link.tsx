import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";

function follow(event: MouseEvent<HTMLAnchorElement>): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
  event.preventDefault();
  navigate(event.currentTarget.href);
}

/** For the hundreds of links in a grid that scrolls. Each of the router's own would listen to the address. */
export function CellLink({ href, ...props }: ComponentProps<"a"> & { href: string }): ReactNode {
  return <a {...props} href={href} onClick={follow} />;
}
