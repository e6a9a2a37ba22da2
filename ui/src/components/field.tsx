import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import "./controls.css";

interface ControlProps {
  id: string;
  className: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

interface FieldProps {
  label: ReactNode;
  /** Beside the label, such as a type. */
  note?: ReactNode;
  hint?: ReactNode;
  error?: string;
  /** As in `{(control) => <input {...control} />}`. */
  children(control: ControlProps): ReactNode;
}

export function Field({ label, note, hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <div className="row">
        <label htmlFor={id}>{label}</label>
        {note && <span className="muted small push">{note}</span>}
      </div>
      {children({
        id,
        className: "input",
        "aria-invalid": Boolean(error),
        "aria-describedby": `${id}-about`,
      })}
      <div id={`${id}-about`} className="small" aria-live="polite">
        {error && <p className="field-error">{error}</p>}
        {hint && <p className="muted">{hint}</p>}
      </div>
    </div>
  );
}

interface SearchProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  value: string;
  onChange(value: string): void;
}

export function SearchInput({ label, onChange, ...rest }: SearchProps): ReactNode {
  return (
    <span className="search-input">
      <Search aria-hidden />
      <input
        type="search"
        className="input"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </span>
  );
}
