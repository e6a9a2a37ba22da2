import { Tabs as Base } from "@base-ui/react/tabs";
import type { ReactNode } from "react";
import "./layout.css";

interface TabsProps {
  label: string;
  tabs: readonly { id: string; label: ReactNode }[];
  /** Keep it in the address, with `useUrlState("tab", …)`. */
  value: string;
  onChange(id: string): void;
  /** The chosen tab's content. */
  children: ReactNode;
}

export function Tabs({ label, tabs, value, onChange, children }: TabsProps): ReactNode {
  return (
    <Base.Root className="tabs" value={value} onValueChange={(id) => onChange(String(id))}>
      <Base.List className="tab-list" aria-label={label}>
        {tabs.map((tab) => (
          <Base.Tab key={tab.id} value={tab.id} className="tab">
            {tab.label}
          </Base.Tab>
        ))}
      </Base.List>
      <Base.Panel key={value} value={value} className="tab-panel stack" tabIndex={-1}>
        {children}
      </Base.Panel>
    </Base.Root>
  );
}
