import path from "node:path";
import { styleText } from "node:util";
import type { TaskState } from "../../model/states.js";

type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

/** Colours only for a terminal that wants them. */
export function painterFor(stream: NodeJS.WriteStream): Paint {
  if (!stream.isTTY || !stream.hasColors()) return (_, text) => text;
  return (style, text) => styleText(style, text, { validateStream: false });
}

export const STATE_STYLES: Record<TaskState | "queued", Style> = {
  queued: "dim",
  pending: "dim",
  running: "cyan",
  up_for_retry: "yellow",
  up_for_reschedule: "cyan",
  success: "green",
  failed: "red",
  skipped: "dim",
  upstream_failed: "yellow",
  removed: "dim",
};

/** A row's or a task's text must not drive the terminal, or pass for a line of ours. */
export function printable(text: string): string {
  return escapeControls(text.replace(/\s+/g, (space) => (/[\r\n]/.test(space) ? " " : space)));
}

/** Spells out control characters, and those that reorder the text around them. */
export function escapeControls(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (control) =>
    control < " "
      ? JSON.stringify(control).slice(1, -1)
      : `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Relative when the file is under the working directory. */
export function shortPath(file: string): string {
  const relative = path.isAbsolute(file) ? path.relative(process.cwd(), file) : file;
  return relative.startsWith("..") ? file : relative || ".";
}

/** One word of a command that the reader may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w./:=@%+-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", `'\\''`)}'`;
}

/** Waits for a slow reader, so that a large report does not pile up in memory. */
export function print(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

/** The lanes of the task `fetch` have the id `fetch[]`. */
export function shownId(id: string): string {
  return id.replace(/\[\]$/, " (lanes)");
}
