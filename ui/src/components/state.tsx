import type { ReactNode } from "react";
import { formatCount } from "../lib/format";
import { STATE_LABELS, type State, stateOfLetter } from "../lib/states";
import "./state.css";

/** From one cell of a strip to the next, in pixels, as in state.css. */
export const RUN_PITCH = 18;

/** Each state has its own glyph. It is drawn by CSS, so any element can be `class="cell" data-state="…"`. */
export function StateMark({ state, label }: { state: State; label?: string }): ReactNode {
  const name = label ?? STATE_LABELS[state];
  return <span className="mark" data-state={state} role="img" aria-label={name} title={name} />;
}

export function StateBadge({ state, children }: { state: State; children?: ReactNode }): ReactNode {
  return (
    <span className="badge" data-state={state}>
      <span className="mark" data-state={state} />
      {children ?? STATE_LABELS[state]}
    </span>
  );
}

/** A count that filters on a click. */
export function StateFilter(props: {
  state: State;
  count: number;
  pressed: boolean;
  onClick(): void;
}): ReactNode {
  const { state, count, pressed, onClick } = props;
  return (
    <button type="button" className="chip" data-state={state} aria-pressed={pressed} onClick={onClick}>
      <span className="mark" data-state={state} />
      <b>{formatCount(count)}</b> {STATE_LABELS[state].toLowerCase()}
    </button>
  );
}

const BAR_ORDER: State[] = [
  "success",
  "skipped",
  "failed",
  "upstream_failed",
  "up_for_retry",
  "up_for_reschedule",
  "running",
  "queued",
  "pending",
  "removed",
  "none",
];

/** Shares of a whole. One failure in thousands still shows. */
export function StateBar({ counts }: { counts: Partial<Record<State, number>> }): ReactNode {
  const states = BAR_ORDER.filter((state) => counts[state]);
  const label = states
    .map((state) => `${formatCount(counts[state] ?? 0)} ${STATE_LABELS[state].toLowerCase()}`)
    .join(", ");
  return (
    <span className="state-bar" role="img" aria-label={label || "Nothing"} title={label}>
      {states.map((state) => (
        <span key={state} data-state={state} style={{ flexGrow: counts[state] }} />
      ))}
    </span>
  );
}

export function describeRuns(letters: string): string {
  if (!letters) return "No runs yet";
  const failed = letters.split("f").length - 1;
  return `Latest: ${STATE_LABELS[stateOfLetter(letters.at(-1))].toLowerCase()}. ${failed} of the last ${letters.length} failed`;
}

/** The cells of a `run-strip`, with the latest on the right. Successes in a row are one element, as is the room left over. */
export function RunCells({ letters, length }: { letters: string; length: number }): ReactNode {
  const stretches = letters
    .slice(-length)
    .padStart(length)
    .matchAll(/s+| +|./g);
  return Array.from(stretches, ({ 0: stretch, index }) => {
    const state = stateOfLetter(stretch.trim()[0]);
    const width = stretch.length * RUN_PITCH - 2;
    return <span key={index} className="cell" data-state={state} style={{ width }} />;
  });
}

export function RunStrip({ letters, length = 10 }: { letters: string; length?: number }): ReactNode {
  const shown = letters.slice(-length);
  return (
    <span className="run-strip" role="img" aria-label={describeRuns(shown)} title={describeRuns(shown)}>
      <RunCells letters={shown} length={length} />
    </span>
  );
}
