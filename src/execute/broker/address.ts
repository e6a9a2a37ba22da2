import { UserError } from "../../model/user-error.js";

const SCHEMES = /^(?:redis|valkey)(s?):/i;

export interface BrokerAddress {
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly username: string | undefined;
  readonly password: string | undefined;
  readonly isTls: boolean;
  /** For messages: it has no password. */
  readonly shown: string;
}

/** No message repeats the text, since any part of a mistyped URL may be the password. */
export function brokerAddress(text: string): BrokerAddress {
  const fault = (what: string): UserError =>
    new UserError(`broker ${what}. It is written as in redis://:password@host:6379/0, or rediss:// for TLS`);
  const [, secure] = SCHEMES.exec(text.trim()) ?? [];
  if (secure === undefined) throw fault("must be a Redis or Valkey URL");
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url?.hostname || url.search || url.hash || !/^(\/\d*)?$/.test(url.pathname))
    throw fault("is not a URL of that form: a / ? # or % in a password needs percent-encoding");
  const decode = (part: string): string | undefined => {
    try {
      return decodeURIComponent(part) || undefined;
    } catch {
      throw fault("has a bare %, which must be written %25");
    }
  };
  return {
    host: url.hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decode(url.username),
    password: decode(url.password),
    isTls: secure !== "",
    shown: `${url.protocol}//${url.host}${url.pathname}`,
  };
}
