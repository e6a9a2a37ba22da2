import type { ReactNode } from "react";
import { printExact } from "../api/client";
import "./properties.css";

export type Property = readonly [name: string, value: ReactNode];

/** Names and values. Those with no value are left out. */
export function Properties({ items }: { items: readonly Property[] }): ReactNode {
  return (
    <dl className="properties">
      {items
        .filter(([, value]) => value !== null && value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Text as it is, and anything else as JSON. */
export function ValueText({ value }: { value: unknown }): ReactNode {
  const text = typeof value === "string" && value !== "" ? value : printExact(value, 2);
  return <pre className="value-text">{text}</pre>;
}

/** A list is not one, and nor is a number that keeps its digits. */
export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The columns of a row or the keys of a conf. A row may also be one bare value. */
export function valueProperties(value: unknown): Property[] {
  return Object.entries(isMapping(value) ? value : { value }).map(([name, part]) => [
    name,
    <ValueText key={name} value={part} />,
  ]);
}

export function Panel({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="card panel">
      <h2>{title}</h2>
      {children}
    </section>
  );
}
