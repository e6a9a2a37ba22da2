import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import "./code-lines.css";

const LINE_HEIGHT = 20;

export interface CodeLine {
  readonly gutter?: ReactNode;
  readonly text: ReactNode;
  readonly aside?: ReactNode;
  readonly tone?: "bad" | "warn" | "added" | "removed" | "heading" | "chosen";
}

interface CodeLinesProps {
  label: string;
  count: number;
  line(index: number): CodeLine;
  /** In characters. */
  gutterWidth?: number;
  /** A line to bring into sight, whenever it changes. */
  reveal?: number;
  /** Keeps the last line in sight. */
  follow?: boolean;
  onScrollUp?(): void;
}

/** Text of any length, of which only the lines in sight are drawn. Long lines wrap. */
export function CodeLines(props: CodeLinesProps): ReactNode {
  const { label, count, line, gutterWidth = 0, reveal, follow, onScrollUp } = props;
  const frame = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  const lines = useVirtualizer({
    count,
    getScrollElement: () => frame.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 15,
    paddingStart: 8,
    paddingEnd: 8,
    useFlushSync: false,
  });
  const height = lines.getTotalSize();
  useEffect(() => {
    if (reveal !== undefined) lines.scrollToIndex(reveal, { align: "center" });
  }, [lines, reveal]);
  useEffect(() => {
    if (follow) frame.current?.scrollTo({ top: height });
  }, [follow, height]);
  return (
    <section
      ref={frame}
      className="card fill code-lines mono"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const isAtEnd = scrollHeight - scrollTop - clientHeight < LINE_HEIGHT;
        if (scrollTop < lastTop.current && !isAtEnd) onScrollUp?.();
        lastTop.current = scrollTop;
      }}
    >
      <div style={{ height }}>
        {lines.getVirtualItems().map(({ index, start }) => {
          const { gutter, text, aside, tone } = line(index);
          return (
            <div
              key={index}
              ref={lines.measureElement}
              data-index={index}
              data-tone={tone}
              style={{ top: start }}
            >
              <span className="code-gutter" style={{ width: `${gutterWidth}ch` }}>
                {gutter}
              </span>
              <span className="code-text">{text}</span>
              {aside && <span className="code-aside">{aside}</span>}
            </div>
          );
        })}
      </div>
    </section>
  );
}
