import { ChevronDown, ChevronUp, FileWarning, FileX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { ConfigDiagnostic } from "../../api/types";
import { Button } from "../../components/button";
import { plural, sentence } from "../../lib/format";
import { paths } from "../../lib/paths";
import { Issue } from "./issue";

export function keyOfDiagnostic({ file, line, column, dag_id, message }: ConfigDiagnostic): string {
  return [file, line, column, dag_id, message].join("\n");
}

export function DiagnosticItem({
  diagnostic,
  isFolded,
}: {
  diagnostic: ConfigDiagnostic;
  isFolded?: boolean;
}): ReactNode {
  const { severity, message, hint, file, line, excerpt, related, kept } = diagnostic;
  const [isOpen, setOpen] = useState(!isFolded);
  const Icon = severity === "error" ? FileX : FileWarning;
  const fold = isFolded && excerpt && (
    <Button
      size="small"
      icon={isOpen ? ChevronUp : ChevronDown}
      aria-expanded={isOpen}
      onClick={() => setOpen(!isOpen)}
    >
      Source
    </Button>
  );
  return (
    <Issue
      icon={<Icon role="img" aria-label={severity} data-severity={severity} />}
      title={
        <>
          {sentence(message)} {hint && <span className="issue-hint">{sentence(hint)}</span>}
        </>
      }
      aside={fold}
    >
      <div className="facts small">
        <code>
          {file}:{line}
        </code>
        {kept.count > 0 && <Kept {...kept} />}
      </div>
      {isOpen && excerpt && <Excerpt {...excerpt} line={line} />}
      {related.map((other) => (
        <p key={`${other.file}:${other.line}:${other.column}`} className="muted small">
          <code>
            {other.file}:{other.line}
          </code>{" "}
          {other.message}
        </p>
      ))}
    </Issue>
  );
}

function Kept({ count, dag_ids: [first = ""] }: ConfigDiagnostic["kept"]): ReactNode {
  if (count > 1) return <span>{plural(count, "DAG")} stay at their last good version</span>;
  return (
    <div className="issue-sentence">
      <Link className="link" href={paths.dag(first)}>
        {first}
      </Link>{" "}
      stays at its last good version
    </div>
  );
}

function Excerpt({
  first_line,
  lines,
  line,
}: NonNullable<ConfigDiagnostic["excerpt"]> & { line: number }): ReactNode {
  const numbered = lines.map((text, at) => ({ text, number: first_line + at }));
  return (
    <div className="excerpt mono">
      {numbered.map(({ text, number }) => (
        <div key={number} aria-current={number === line || undefined}>
          <span>{number}</span>
          {text}
        </div>
      ))}
    </div>
  );
}
