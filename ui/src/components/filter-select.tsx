import type { ReactNode } from "react";
import { setFilters, useUrlParams } from "../lib/url-state";

interface Props {
  /** Of the parameter in the address. */
  name: string;
  label: string;
  /** Values, and what to call them. */
  choices: readonly (readonly [string, string])[];
}

export function FilterSelect({ name, label, choices }: Props): ReactNode {
  const value = useUrlParams().get(name) ?? "";
  const isUnknown = value !== "" && !choices.some(([each]) => each === value);
  return (
    <select
      className="input filter-select"
      aria-label={label}
      data-set={value !== "" || undefined}
      value={value}
      onChange={(event) => setFilters({ [name]: event.target.value })}
    >
      <option value="">{label}: any</option>
      {[...choices, ...(isUnknown ? [[value, value]] : [])].map(([each, text]) => (
        <option key={each} value={each}>
          {label}: {text}
        </option>
      ))}
    </select>
  );
}
