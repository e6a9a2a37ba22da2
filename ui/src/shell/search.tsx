import { Autocomplete } from "@base-ui/react/autocomplete";
import { Layers, Search as SearchIcon } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { printExact } from "../api/client";
import { useApi } from "../api/queries";
import type { Dag } from "../api/types";
import { StateMark } from "../components/state";
import { plural } from "../lib/format";
import { useDebounced, useHotkey } from "../lib/hooks";
import { paths } from "../lib/paths";
import { stateOfLetter } from "../lib/states";

interface Hit {
  href: string;
  icon: ReactNode;
  label: string;
  note: string;
}

const MOST_DAGS = 7;
const MOST_FLEETS = 3;

function hitOf({ dag_id, recent_runs, fleet, tags }: Dag): Hit {
  const { row = tags } = fleet ?? {};
  const cells = typeof row === "object" && row !== null ? Object.values(row) : [row];
  return {
    href: paths.dag(dag_id),
    icon: <StateMark state={stateOfLetter(recent_runs.at(-1))} />,
    label: dag_id,
    note: cells.map((cell) => (typeof cell === "string" ? cell : printExact(cell))).join(" · "),
  };
}

function useHits(text: string): Hit[] {
  const q = useDebounced(text, 100);
  const reading = { enabled: q !== "", every: 10_000, keepPrevious: true };
  const dags = useApi("/dags", { query: { q, limit: MOST_DAGS } }, reading);
  const fleets = useApi("/fleets", {}, reading).data?.items ?? [];
  if (text === "") return [];
  const total = dags.isPlaceholderData || q !== text ? undefined : dags.data?.total;
  return [
    // It is first, and so what Enter picks, since it is right even before the answer has come.
    {
      href: paths.dags({ q: text }),
      icon: <SearchIcon aria-hidden />,
      label: `All that match “${text}”`,
      note: total === undefined ? "" : plural(total, "DAG"),
    },
    ...fleets
      .filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()))
      .slice(0, MOST_FLEETS)
      .map(({ id, name, dags: size }) => ({
        href: paths.fleet(id),
        icon: <Layers aria-hidden />,
        label: name,
        note: `A fleet of ${plural(size, "DAG")}`,
      })),
    ...(dags.data?.items.map(hitOf) ?? []),
  ];
}

export function Search(): ReactNode {
  const [text, setText] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const hits = useHits(text.trim());
  useHotkey("/", () => input.current?.focus());
  return (
    <Autocomplete.Root
      items={hits}
      filter={null}
      autoHighlight="always"
      itemToStringValue={(hit: Hit) => hit.label}
      value={text}
      onValueChange={(value, { reason }) => setText(reason === "item-press" ? "" : value)}
    >
      <span className="search-input top-search">
        <SearchIcon aria-hidden />
        <Autocomplete.Input
          ref={input}
          className="input"
          aria-label="Search"
          placeholder="Search by id, tag or row value"
          spellCheck={false}
        />
        <kbd className="wide-only" aria-hidden>
          /
        </kbd>
      </span>
      <Autocomplete.Portal>
        <Autocomplete.Positioner align="end" sideOffset={6} hidden={hits.length === 0}>
          <Autocomplete.Popup className="menu hits">
            <Autocomplete.List aria-label="Results">
              {(hit: Hit) => (
                <Autocomplete.Item key={hit.href} value={hit} onClick={() => navigate(hit.href)}>
                  {hit.icon}
                  <span className="strong truncate">{hit.label}</span>
                  <span className="muted small truncate">{hit.note}</span>
                </Autocomplete.Item>
              )}
            </Autocomplete.List>
          </Autocomplete.Popup>
        </Autocomplete.Positioner>
      </Autocomplete.Portal>
    </Autocomplete.Root>
  );
}
