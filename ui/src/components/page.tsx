import { Fragment, type ReactNode, useEffect, useId } from "react";
import { Link } from "wouter";
import "./layout.css";

interface PageProps {
  title: string;
  /** The pages above this one. */
  crumbs?: readonly { label: string; href: string }[];
  /** Beside the title. */
  badges?: ReactNode;
  /** Under the title: each child is one fact. */
  facts?: ReactNode;
  actions?: ReactNode;
  /** It takes the window's height, so that a child of class `fill` can scroll by itself. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, crumbs = [], badges, facts, actions, fill, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · dagfleet`;
  }, [title]);
  return (
    <div className="page" data-fill={fill || undefined}>
      <div className="page-head">
        <div className="page-title">
          {crumbs.length > 0 && (
            <nav className="crumbs" aria-label="Breadcrumbs">
              {crumbs.map(({ label, href }) => (
                <Fragment key={href}>
                  <Link href={href}>{label}</Link>
                  <span aria-hidden>/</span>
                </Fragment>
              ))}
            </nav>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {facts && <div className="facts">{facts}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Section(props: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="row">
        <h2 id={id}>{props.title}</h2>
        {props.aside}
      </div>
      {props.children}
    </section>
  );
}
