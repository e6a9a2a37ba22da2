import type { Table } from "./sql.ts";

const REAL = "double precision";
const SYMBOL = "text not null references securities";
const BAR = {
  symbol: SYMBOL,
  day: "date not null",
  open: REAL,
  high: REAL,
  low: REAL,
  close: REAL,
  adj_close: REAL,
  volume: "bigint",
};

export const SECURITIES: Table = {
  name: "securities",
  key: ["symbol"],
  columns: {
    symbol: "text not null",
    name: "text",
    type: "text",
    exchange: "text",
    currency: "text",
    timezone: "text",
  },
};

export const BARS: Table = { name: "bars", key: ["symbol", "day"], columns: BAR };

export const SET_ASIDE: Table = {
  name: "set_aside_bars",
  key: ["symbol", "day"],
  columns: { ...BAR, reason: "text not null" },
};

export const PROFILES: Table = {
  name: "profiles",
  key: ["symbol"],
  columns: {
    symbol: SYMBOL,
    sector: "text",
    industry: "text",
    country: "text",
    website: "text",
    employees: "bigint",
    shares: REAL,
    market_cap: REAL,
    revenue: REAL,
  },
};

export const CREATE_TABLES: readonly string[] = [SECURITIES, BARS, SET_ASIDE, PROFILES].map(
  ({ name, key, columns }) => {
    const definitions = Object.entries(columns).map((column) => column.join(" "));
    return `create table if not exists ${name} (${definitions.join(", ")}, primary key (${key}))`;
  },
);
