import { ArrowDownToLine, ChevronDown, ChevronUp, Download, ScrollText } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { apiUrl } from "../../api/client";
import type { TaskDetail } from "../../api/types";
import { Button } from "../../components/button";
import { type CodeLine, CodeLines } from "../../components/code-lines";
import { SearchInput } from "../../components/field";
import { Empty, ErrorState, Loading, Notice } from "../../components/status";
import { formatBytes, formatCount, plural } from "../../lib/format";
import { useDebounced, useHotkey } from "../../lib/hooks";
import { STATE_LABELS } from "../../lib/states";
import { setUrlParams, useUrlParams, useUrlState } from "../../lib/url-state";
import { patternOf } from "./log-text";
import { type InstanceParams, type Log, PART_BYTES, useLog } from "./use-log";

const ERROR_LINE = /\b(ERROR|CRITICAL|FATAL)\b|^Traceback |^[\w.]*(Error|Exception)\b/;
const WARNING_LINE = /\bWARN(ING)?\b/;

interface LogProps {
  params: InstanceParams;
  task: TaskDetail;
}

export function LogTab({ params, task }: LogProps): ReactNode {
  const url = useUrlParams();
  const chosen = task.history.find((each) => String(each.try) === url.get("try")) ?? task.history.at(-1);
  if (!chosen) {
    return (
      <div className="card">
        <Empty icon={ScrollText} title={task.waiting ? "It has not started" : "It never ran"}>
          {task.waiting ? "Its log will appear here as it is written." : "So it has no log."}
        </Empty>
      </div>
    );
  }
  const offset = url.has("offset") ? Number(url.get("offset")) : undefined;
  return (
    <TryLog
      key={`${chosen.try} ${offset}`}
      params={params}
      task={task}
      tryNumber={chosen.try}
      offset={offset}
    />
  );
}

function TryLog({
  params,
  task,
  tryNumber,
  offset,
}: LogProps & { tryNumber: number; offset?: number }): ReactNode {
  const { log, error } = useLog({ params, try: tryNumber, offset });
  const [typed, setTyped] = useUrlState("q");
  const words = useDebounced(typed);
  const [step, setStep] = useState(0);
  const [isFollowing, setFollowing] = useState(offset === undefined);
  const search = useRef<HTMLInputElement>(null);
  useHotkey("f", () => search.current?.focus());
  const matches = useMemo(() => (words && log ? log.text.search(words) : []), [log, words]);
  const place = ((step % matches.length) + matches.length) % matches.length;
  const current = matches[place];
  const download = apiUrl("/runs/{run_id}/tasks/{task_id}/{map_index}/log", {
    params: { ...params },
    query: { try: tryNumber },
  });
  const toEnd = (): void => {
    setFollowing(true);
    setUrlParams({ q: undefined, offset: undefined });
  };
  return (
    <>
      <div className="row">
        {task.history.length > 1 && (
          <select
            className="input"
            aria-label="Try"
            value={tryNumber}
            onChange={(event) => setUrlParams({ try: event.target.value, offset: undefined })}
          >
            {task.history.map((each) => (
              <option key={each.try} value={each.try}>
                Try {each.try}: {STATE_LABELS[each.state].toLowerCase()}
              </option>
            ))}
          </select>
        )}
        <SearchInput
          ref={search}
          label="Search the log"
          value={typed}
          onChange={(text) => {
            setTyped(text);
            setStep(0);
          }}
          onKeyDown={({ key, shiftKey }) => key === "Enter" && setStep(step + (shiftKey ? -1 : 1))}
        />
        {words && (
          <>
            <Button
              icon={ChevronUp}
              aria-label="Previous match"
              disabled={matches.length < 2}
              onClick={() => setStep(step - 1)}
            />
            <Button
              icon={ChevronDown}
              aria-label="Next match"
              disabled={matches.length < 2}
              onClick={() => setStep(step + 1)}
            />
          </>
        )}
        <span className="muted" role="status">
          {words &&
            (matches.length > 0
              ? `${formatCount(place + 1)} of ${plural(matches.length, "line")}`
              : "No match")}
        </span>
        <span className="row push">
          {log?.isLive && <span className="muted">Still writing</span>}
          <Button icon={ArrowDownToLine} onClick={toEnd} disabled={isFollowing && !words}>
            {log?.isLive ? "Follow" : "To the end"}
          </Button>
          <a className="button" href={download} download={`${params.task_id}-try-${tryNumber}.log`}>
            <Download aria-hidden />
            Download
          </a>
        </span>
      </div>
      {error ? (
        <ErrorState error={error} />
      ) : !log ? (
        <Loading />
      ) : log.size === 0 ? (
        <div className="card">
          <Empty
            icon={ScrollText}
            title={log.isLive ? "It has printed nothing so far" : "This try printed nothing"}
          />
        </div>
      ) : (
        <>
          <PartNotice log={log} />
          <CodeLines
            label="Log"
            count={log.text.count}
            gutterWidth={log.start === 0 ? String(log.text.dropped + log.text.count).length : 0}
            line={(index) => logLine(log, index, words, index === current)}
            reveal={current}
            follow={isFollowing && !words}
            onScrollUp={() => setFollowing(false)}
          />
        </>
      )}
    </>
  );
}

function logLine({ text, start }: Log, index: number, words: string, isCurrent: boolean): CodeLine {
  const line = text.line(index);
  const parts = (words ? line.split(patternOf(words)) : [line]).map((part, place) => ({ part, place }));
  return {
    // The lines before a part are not read, so they cannot be counted.
    gutter: start === 0 && text.dropped + index + 1,
    text: parts.map(({ part, place }) => (place % 2 === 1 ? <mark key={place}>{part}</mark> : part)),
    tone: isCurrent ? "chosen" : ERROR_LINE.test(line) ? "bad" : WARNING_LINE.test(line) ? "warn" : undefined,
  };
}

function PartNotice({ log: { start, end, size, text } }: { log: Log }): ReactNode {
  if (start === 0 && end === size && text.dropped === 0) return null;
  const go = (offset: number): void => setUrlParams({ offset: String(Math.max(0, offset)) }, { push: true });
  return (
    <Notice
      action={
        <>
          <Button size="small" disabled={start === 0} onClick={() => go(start - PART_BYTES)}>
            Earlier
          </Button>
          <Button size="small" disabled={end === size} onClick={() => go(end)}>
            Later
          </Button>
        </>
      }
    >
      This is the part from {formatBytes(start)} to {formatBytes(end)} of {formatBytes(size)}
      {text.dropped > 0 && `, less its first ${plural(text.dropped, "line")}`}. Search looks only here, and
      Download gives it all.
    </Notice>
  );
}
