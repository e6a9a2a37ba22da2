import { type ChangeEvent, type ReactNode, useState } from "react";
import type { TableColumn } from "../../api/types";
import { Field } from "../../components/field";

interface CellFieldProps {
  column: TableColumn;
  isKey: boolean;
  value: string;
  /** What someone else has written there since the form was opened. */
  theirs?: string;
  error?: string;
  onChange(value: string): void;
}

function hintOf({ writable, description, pattern }: TableColumn, theirs?: string): ReactNode {
  if (theirs !== undefined) return <b>Someone has changed this to “{theirs}”.</b>;
  if (!writable) return "The file has no such column, so it takes its default.";
  return (
    description ??
    (pattern && (
      <>
        Must match <code>{pattern}</code>
      </>
    ))
  );
}

/** Under its own field, a message need not name the column. */
function shortened(message: string, column: string): string {
  return message.replace(`column "${column}": `, "").replace(`column "${column}" `, "This ");
}

/** A cell is sent as the text that was typed, and the server reads it as it would the file's. */
export function CellField({ column, isKey, value, theirs, error, onChange }: CellFieldProps): ReactNode {
  const { name, type, required, default: preset, writable } = column;
  // An `input` would drop the line breaks.
  const [hasLines] = useState(value.includes("\n"));
  const choices = column.enum ?? (type === "boolean" ? ["true", "false"] : undefined);
  const note = [isKey && "key", type !== "string" && !choices && type, !required && !isKey && "optional"]
    .filter(Boolean)
    .join(" · ");
  const shared = {
    value,
    required,
    disabled: !writable,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) =>
      onChange(event.target.value),
  };
  return (
    <Field label={name} note={note} hint={hintOf(column, theirs)} error={error && shortened(error, name)}>
      {(control) => {
        if (hasLines) return <textarea {...control} {...shared} rows={3} />;
        if (!choices)
          return (
            <input
              {...control}
              {...shared}
              placeholder={preset ?? undefined}
              autoComplete="off"
              spellCheck={false}
            />
          );
        return (
          <select {...control} {...shared}>
            <option value="">{preset === null ? "" : `${preset} (default)`}</option>
            {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
              <option key={choice} value={choice}>
                {choice}
              </option>
            ))}
          </select>
        );
      }}
    </Field>
  );
}
