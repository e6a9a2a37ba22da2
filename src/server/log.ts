import { styleText } from "node:util";
import { pino, stdSerializers, stdTimeFunctions } from "pino";
import type { Log } from "../service/log.js";

const LEVEL_STYLES = { info: "dim", warn: "yellow", error: "red" } as const;

interface Entry {
  readonly level: keyof typeof LEVEL_STYLES;
  readonly time: string;
  readonly msg: string;
  readonly err?: { readonly stack?: string };
}

/** One JSON object a line, or on a terminal the same as text. */
export function serverLog(stream: NodeJS.WriteStream): Log {
  const paint = stream.isTTY && stream.hasColors();
  return pino(
    {
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: stdSerializers.err },
    },
    stream.isTTY ? { write: (line) => void stream.write(readable(JSON.parse(line), paint)) } : stream,
  );
}

export function readable({ level, time, msg, err, ...fields }: Entry, paint: boolean): string {
  const styled = (style: Parameters<typeof styleText>[0], text: string): string =>
    paint ? styleText(style, text, { validateStream: false }) : text;
  const details = Object.entries(fields).map(([name, value]) => {
    const isWord = typeof value === "string" && /^[\w./:@-]+$/.test(value);
    return ` ${name}=${isWord ? value : inert(JSON.stringify(value))}`;
  });
  const clock = new Date(time).toTimeString().slice(0, 8);
  const head = `${styled("dim", clock)} ${styled(LEVEL_STYLES[level], level.padEnd(5))}`;
  const stack = err?.stack?.split("\n").map((line) => `    ${inert(line)}\n`) ?? [];
  return `${head} ${inert(msg)}${styled("dim", details.join(""))}\n${stack.join("")}`;
}

/** A row's or a task's text must not drive the terminal, or pass for a line of ours. */
function inert(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
